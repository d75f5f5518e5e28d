import { appendFileSync, existsSync, realpathSync } from "node:fs";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openSystem } from "../../cli-kit/open-system.js";
import { save } from "../../cli-kit/save.js";
import { type LogFile, logFilesAt } from "../../interop/logs/log-files.js";
import { type LogFlags, logOptionsOf } from "../../interop/logs/options.js";
import { withoutSecrets } from "../../interop/logs/secrets.js";
import { command } from "../../support/command.js";
import { UserError } from "../../support/errors.js";
import { toHtml } from "../../ui/report/html/render.js";
import { toMarkdown } from "../../ui/report/markdown/render.js";
import { backtest, type Observers } from "./backtest.js";
import { backtestReport } from "./views/report.js";
import { summaryLines } from "./views/summary.js";
import { progressLine } from "./views/text.js";

type Flags = LogFlags & { design?: string; json?: boolean; report?: string; decisions?: string };

const PROGRESS_MILLISECONDS = 2000;

export async function run([name = "", ...paths]: string[], flags: Flags, io: Io): Promise<number> {
  const { json, report, decisions, ...given } = flags;
  const [options, files] = [logOptionsOf(flags), logFilesAt(paths)];
  for (const output of [report, decisions]) refuseToOverwrite(output, files);
  const { environment, design } = await openSystem(name, { design: flags.design });
  const observers = { onProgress: progressPrinter(io), onConversation: decisions ? writerTo(decisions) : undefined };
  const result = await backtest({ environment, design }, files, options, observers);

  if (json) printJson(io.stdout, { system: environment.name, logs: files.map(({ path }) => path), ...result });
  else print(io.stdout, summaryLines(result));
  if (report !== undefined) {
    const words = Object.entries(given).flatMap(([flag, all]) => [all].flat().flatMap((one) => [`--${flag}`, one]));
    const document = backtestReport(result, environment.name, command(["mama", "backtest", name, ...paths, ...words]));
    save(report, (/\.(md|markdown)$/i.test(report) ? toMarkdown : toHtml)(document), "--report");
    print(io.stderr, [`The report: ${report}`]);
  }
  return result.conversations.refused > 0 ? EXIT.findings : EXIT.done;
}

function refuseToOverwrite(output: string | undefined, files: readonly LogFile[]): void {
  if (output === undefined || !existsSync(output)) return;
  if (files.some(({ path, bytes }) => bytes > 0 && realpathSync(path) === realpathSync(output))) {
    throw new UserError("exists", `"${output}" is one of the logs.`, { hint: "Write to a file outside them." });
  }
}

function progressPrinter(io: Io): Observers["onProgress"] {
  let printedAt = Date.now();
  return (progress) => {
    if (Date.now() - printedAt < PROGRESS_MILLISECONDS) return;
    printedAt = Date.now();
    print(io.stderr, [progressLine(progress)]);
  };
}

function writerTo(output: string): Observers["onConversation"] {
  save(output, "", "--decisions");
  let conversation = 0;
  return ({ file, line, record }, judged) => {
    conversation++;
    const { value: allArgs } = withoutSecrets(judged.map(({ args }) => args));
    const lines = judged.map((one, index) =>
      JSON.stringify({ conversation, file, line, record, ...one, args: allArgs[index] }),
    );
    appendFileSync(output, `${lines.join("\n")}\n`);
  };
}
