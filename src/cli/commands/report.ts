import { join } from "node:path";
import { readReport } from "../../views/report/facts/report.js";
import { standingOf } from "../../views/report/facts/warnings.js";
import { toHtml } from "../../views/report/to-html.js";
import { toMarkdown } from "../../views/report/to-markdown.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { REPORT_FILES } from "../report-after-run.js";
import { save } from "../save.js";

type Flags = { format?: keyof typeof REPORT_FILES; out?: string; json?: boolean };

export async function run([folder = ""]: string[], { format = "html", out, json }: Flags, io: Io): Promise<number> {
  const report = readReport(folder);
  const summary = format === "markdown" ? toMarkdown(report) : undefined;
  const file = out ?? join(folder, REPORT_FILES[format]);
  save(file, summary ? `${summary.join("\n")}\n` : toHtml(report), "--out");

  const { result } = report.view;
  const standing = standingOf(report);
  if (standing) print(io.stderr, [`${standing.title}. ${standing.text}`]);
  if (json) printJson(io.stdout, { report: file, format, finished: !!result, confirmed: !!result?.confirmed });
  else print(io.stdout, summary ?? [`The report: ${file}`]);
  return EXIT.done;
}
