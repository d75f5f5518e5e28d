import { join } from "node:path";
import { command } from "../../support/command.js";
import { UserError } from "../../support/errors.js";
import { followRun } from "../follow-run.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { REPORT_FILES } from "../report-after-run.js";
import { save } from "../save.js";

type Flags = { format?: keyof typeof REPORT_FILES; out?: string; json?: boolean };

export async function run([folder = ""]: string[], { format = "html", out, json }: Flags, io: Io): Promise<number> {
  const { views, read } = await followRun(folder);
  if (!views.report) {
    const hint = `Print its tables with: ${command(["mama", "watch", folder])}`;
    throw new UserError("no-report", "A run of mama eval has no report.", { hint });
  }
  const view = read();
  const { standing, toHtml, toMarkdown } = await views.report(folder, view);
  const summary = format === "markdown" ? toMarkdown() : undefined;
  const file = out ?? join(folder, REPORT_FILES[format]);
  save(file, summary ? `${summary.join("\n")}\n` : toHtml(), "--out");

  const { result } = view;
  if (standing) print(io.stderr, [`${standing.title}. ${standing.text}`]);
  if (json) printJson(io.stdout, { report: file, format, finished: !!result, confirmed: !!result?.confirmed });
  else print(io.stdout, summary ?? [`The report: ${file}`]);
  return EXIT.done;
}
