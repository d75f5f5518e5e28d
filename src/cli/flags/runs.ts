import type { Command } from "commander";
import { choice, concurrencyOption, examples, MAKE_A_RUN, RUN, withCaps, withShared } from "../../cli-kit/options.js";

export function declareWatch(command: Command): void {
  command.description("look through a run, live or finished, in the terminal").argument("<dir>", RUN);
  examples(
    withShared(command, "json", "plain"),
    [MAKE_A_RUN, "mama watch my-run", "mama watch my-run --json"],
    ["With --plain or --json it waits for the result. It exits as the run did."],
  );
}

export function declareReport(command: Command): void {
  command
    .description("write a run's report, as one HTML file or as Markdown")
    .argument("<dir>", RUN)
    .addOption(choice("--format <format>", "markdown is also printed (default: html)", ["html", "markdown"]))
    .option("--out <file>", "where it goes (default: report.html or report.md in the run's folder)");
  examples(
    withShared(command, "json"),
    [MAKE_A_RUN, "mama report my-run --out review.html", "mama report my-run --format markdown"],
    ["The run need not be finished."],
  );
}

export function declareResume(command: Command): void {
  command.description("go on with a run that was stopped, killed or capped").argument("<dir>", RUN);
  withShared(command, "json", "plain", "base-url").addOption(concurrencyOption("the run's"));
  examples(
    withCaps(command),
    [MAKE_A_RUN, "mama resume my-run", "mama resume my-run --max-cost 40"],
    ["No finished model call is paid for again. It exits as the run does."],
  );
}

export function declareReplay(command: Command): void {
  command.description("confirm that a run's record gives the same result again").argument("<dir>", RUN);
  examples(
    withShared(command, "json"),
    [MAKE_A_RUN, "mama replay my-run"],
    [
      "It plays the run from its recorded replies, with no network, and exits with 1",
      "if the result differs. To test a changed design against a run's findings, use",
      "mama fuzz --replay DIR.",
    ],
  );
}
