import type { Brief } from "../scoring/brief.js";
import type { Task } from "../system/environment.js";
import type { Emit } from "./events.js";
import type { Players } from "./roles.js";
import type { Settings } from "./settings.js";

/** What stays the same throughout one run. */
export type Run = {
  /** With nothing held out. It is the only one that an adversary or a designer is ever given. */
  brief: Brief;
  whole: Brief;
  /** The visible plans that the starting design completes. */
  plans: readonly Task[];
  settings: Settings;
  players: Players;
  emit: Emit;
  signal: AbortSignal;
  whenResumed?: () => Promise<void>;
};
