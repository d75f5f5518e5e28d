import { readRunFile } from "../runs/archive/run-file.js";
import type { RecordedJob } from "../runs/events.js";
import type { Job } from "../runs/job.js";

/** A job whose result and events are not looked into. */
type AnyJob = Job<object, { type: string }, object>;

/** Each is loaded only when it is needed. */
export const JOBS: Record<RecordedJob, () => Promise<AnyJob>> = {
  harden: async () => (await import("../jobs/harden/harden.js")).HARDEN,
  fuzz: async () => (await import("../jobs/fuzz/fuzz.js")).FUZZ,
  audit: async () => (await import("../jobs/audit/audit.js")).AUDIT,
  eval: async () => (await import("../jobs/eval/eval.js")).EVAL,
};

/** The job of the run in a folder. */
export function jobIn(folder: string): Promise<AnyJob> {
  return JOBS[readRunFile(folder).job]();
}
