export type { Decision, Guard, Guarded, GuardedEpisode } from "./guard.js";
export { type GuardOptions, loadGuard, type Review } from "./load-guard.js";
