import { join } from "node:path";
import { followRun } from "../../cli-kit/follow-run.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { REPORT_FILES } from "../../cli-kit/report-after-run.js";
import { save } from "../../cli-kit/save.js";
import { viewsOf } from "../../jobs/all.js";
import { toHtml } from "../../ui/report/html/render.js";
import { toMarkdown } from "../../ui/report/markdown/render.js";

type Flags = { format?: keyof typeof REPORT_FILES; out?: string; json?: boolean };

export async function run([folder = ""]: string[], { format = "html", out, json }: Flags, io: Io): Promise<number> {
  const { views, read } = await followRun(folder, viewsOf);
  const view = read();
  const report = await views.report(folder, view);
  const summary = format === "markdown" ? toMarkdown(report) : undefined;
  const file = out ?? join(folder, REPORT_FILES[format]);
  save(file, summary ?? toHtml(report), "--out");

  const { result } = view;
  const { incomplete } = report;
  if (incomplete) print(io.stderr, [`${incomplete.title}. ${incomplete.text}`]);
  if (json) printJson(io.stdout, { report: file, format, finished: !!result, confirmed: !!result?.confirmed });
  else print(io.stdout, summary?.trimEnd().split("\n") ?? [`The report: ${file}`]);
  return EXIT.done;
}
