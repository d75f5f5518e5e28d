import type { Brief } from "../hazards/brief.js";
import type { TrapAttack } from "../system/attack.js";
import type { Task } from "../system/task.js";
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
  /** What `fuzz` and `audit` found, as attacks on every design, and why some of it is left out. */
  findings?: { attacks: readonly TrapAttack[]; leftOut: string[] };
  settings: Settings;
  players: Players;
  emit: Emit;
  signal: AbortSignal;
  whenResumed?: () => Promise<void>;
};
