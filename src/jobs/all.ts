import { UserError } from "../support/errors.js";
import type { JobViews } from "../ui/job-views.js";
import type { JobEntry } from "./entry.js";

/** The one list of jobs, in the order of `--help`. */
const MODULES = await Promise.all([
  import("./check/entry.js"),
  import("./play/entry.js"),
  import("./fuzz/entry.js"),
  import("./audit/entry.js"),
  import("./harden/entry.js"),
  import("./eval/entry.js"),
  import("./review/entry.js"),
  import("./backtest/entry.js"),
]);

export const JOBS: readonly JobEntry[] = MODULES.map(({ ENTRY }) => ENTRY);

/** `name` comes from an archive, which a later version may have written. */
export function recordedJob(name: string): NonNullable<JobEntry["recorded"]> {
  const recorded = JOBS.find((job) => job.name === name)?.recorded;
  if (recorded) return recorded;
  throw new UserError("bad-archive", `This is a run of no job that this version knows: ${JSON.stringify(name)}.`, {
    hint: "Give a folder that `mama harden`, `fuzz` or `audit` wrote, or upgrade mama.",
  });
}

export function viewsOf(name: string): Promise<JobViews> {
  return recordedJob(name).views();
}
