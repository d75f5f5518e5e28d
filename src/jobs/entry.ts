import type { GridJob } from "../batch-kit/grid-job.js";
import type { BatchLayout } from "../batch-kit/layout.js";
import type { CommandEntry } from "../cli-kit/command.js";
import type { Job } from "../runs/job.js";
import type { JobViews } from "../ui/job-views.js";

/** A job whose result and events are not looked into. */
export type AnyJob = Job<object, { type: string }, object>;

/** All that the rest of mama knows of a job. Each part is loaded only when it is needed. */
export type JobEntry = CommandEntry & {
  /** Where `--help` lists it: with the commands that test a system, that work with runs, or that put a design to use. */
  group: "test" | "runs" | "use";
  /** For a job with an archive, which `watch`, `report`, `resume` and `replay` then open. */
  recorded?: {
    job(): Promise<AnyJob>;
    views(): Promise<JobViews>;
    /** What a replay gives again besides the figures, in a word. */
    leaves?: string;
  };
  /** For a recorded job that a grid can run. */
  grid?: { job(): Promise<GridJob>; layout(): Promise<BatchLayout> };
};
