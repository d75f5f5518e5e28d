import { jobIn } from "../../batch/jobs.js";
import { type Adjustable, resumeIn } from "../../runs/archive/recorded-run.js";
import type { Io } from "../io.js";
import { openSystem } from "../open-system.js";
import { type DisplayFlags, showRun } from "../show-run.js";

export async function run(
  [folder = ""]: string[],
  { json, plain, ...adjusted }: DisplayFlags & Adjustable,
  io: Io,
): Promise<number> {
  const job = await jobIn(folder);
  return showRun(job, folder, { json, plain }, io, (hooks) => resumeIn(folder, job, openSystem, adjusted, hooks));
}
