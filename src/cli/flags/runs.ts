import type { Command } from "commander";
import { choice, concurrencyOption, examples, names, number, RUN, repeated, withCaps, withShared } from "../options.js";

const MAKE_A_RUN = "mama harden support-desk --out my-run";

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

export function declareReview(command: Command): void {
  command
    .description("keep, reject or edit each change that harden made")
    .argument("<dir>", "a folder that harden wrote")
    .option("--out <file>", "where the design goes (default: reviewed.yaml in the run's folder)")
    .option("--generation <n>", "review the design of this generation (default: the winner)", number);
  withShared(command, "json", "plain")
    .optionsGroup("Deciding without the UI:")
    .option("--keep <changes>", "keep these: numbers or names, with commas, or all", names)
    .option("--reject <changes>", "leave these out, and bar the designer from making them again", names)
    .option("--lock <changes>", "keep these controls, and bar the designer from removing them", names)
    .option("--edit <change=fields>", "give a change these fields, in YAML; may be repeated", repeated)
    .option("--undo <changes>", "forget what was decided about these", names)
    .option("--reset", "forget every earlier decision");
  examples(
    command,
    [MAKE_A_RUN, "mama review my-run", "mama review my-run --reject approval:close_ticket --lock all"],
    ["Decisions are saved as they are made, and the next review goes on from them."],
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
