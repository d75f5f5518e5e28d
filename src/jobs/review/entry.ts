import type { Command } from "commander";
import { examples, MAKE_A_RUN, names, number, repeated, withShared } from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "review",
  group: "runs",
  declare,
  command: () => import("./command.js"),
};

function declare(command: Command): void {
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
