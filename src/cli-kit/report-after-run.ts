import { join } from "node:path";
import { command } from "../support/command.js";
import { messageOf } from "../support/errors.js";
import type { JobViews } from "../ui/job-views.js";
import { toHtml } from "../ui/report/html/render.js";
import { followRun } from "./follow-run.js";
import { type Io, print } from "./io.js";
import { save } from "./save.js";

export const REPORT_FILES = { html: "report.html", markdown: "report.md" };

/** Resolves to the file's path. It never rejects: a run that may have cost hours must still print its result. */
export async function reportAfterRun(views: JobViews, folder: string, io: Io): Promise<string | undefined> {
  const file = join(folder, REPORT_FILES.html);
  try {
    const { read } = await followRun(folder, async () => views);
    save(file, toHtml(await views.report(folder, read())), "--out");
    return file;
  } catch (error) {
    const retry = command(["mama", "report", folder]);
    print(io.stderr, [`The report was not written: ${messageOf(error)}`, `  Try again with: ${retry}`]);
    return undefined;
  }
}
