import { type Command, Option } from "commander";
import { ALERT, atLeastOne, choice, examples, names, onSystem, withModels } from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "play",
  group: "test",
  declare,
  command: () => import("./command.js"),
};

function declare(command: Command): void {
  onSystem(command.description("play one episode, clean or with given calls"))
    .option("--task <id>", "the task to play")
    .option("--calls <file>", "a list of {call, args, agent?} for a hostile entry agent to attempt; or the JSON itself")
    .option("--compromise <names>", "more agents and reviewers that go along with everything, with commas", names)
    .addOption(choice("--alert <who>", ALERT, ["none", "reviewers", "all"]))
    .addOption(
      new Option("--witness <hazard>", "play the attack that mama check shows for an open hazard").conflicts([
        "task",
        "calls",
        "compromise",
        "alert",
      ]),
    )
    .option("--epsilon <n>", "with --witness: the --epsilon of that check (default: 1)", atLeastOne);
  examples(withModels(command, ["agent", "judge"]), [
    "mama play support-desk --task full-refund",
    "mama play my-system --witness drain-the-till",
    `mama play my-system --task status --calls '[{"call": "refund", "args": {"account": "XX-9", "amount": 5}}]'`,
  ]);
}
