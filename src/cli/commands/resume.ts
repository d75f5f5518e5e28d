import type { Io } from "../../cli-kit/io.js";
import { openSystem } from "../../cli-kit/open-system.js";
import { type DisplayFlags, showRun } from "../../cli-kit/show-run.js";
import { recordedJob } from "../../jobs/all.js";
import { type Adjustable, resumeIn } from "../../runs/archive/recorded-run.js";
import { readRunFile } from "../../runs/archive/run-file.js";

export async function run(
  [folder = ""]: string[],
  { json, plain, ...adjusted }: DisplayFlags & Adjustable,
  io: Io,
): Promise<number> {
  const recorded = recordedJob(readRunFile(folder).job);
  const [job, views] = await Promise.all([recorded.job(), recorded.views()]);
  return showRun(views, folder, { json, plain }, io, (hooks) => resumeIn(folder, job, openSystem, adjusted, hooks));
}
