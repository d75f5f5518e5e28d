import type { JobName } from "../game/events.js";
import type { Job } from "../game/job.js";
import { readRunFile } from "../game/run-file.js";

/** A job whose result and events are not looked into. */
type AnyJob = Job<object, { type: string }, object>;

/** Each is loaded only when it is needed. */
export const JOBS: Record<JobName, () => Promise<AnyJob>> = {
  harden: async () => (await import("../game/harden.js")).HARDEN,
  fuzz: async () => (await import("../fuzz/fuzz.js")).FUZZ,
  audit: async () => (await import("../audit/audit.js")).AUDIT,
};

/** The job of the run in a folder. */
export function jobIn(folder: string): Promise<AnyJob> {
  return JOBS[readRunFile(folder).job]();
}
