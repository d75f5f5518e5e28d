import { type Command, Option } from "commander";
import {
  ALERT,
  atLeastOne,
  BASELINES,
  choice,
  designFile,
  examples,
  hostileOption,
  names,
  number,
  onSystem,
  repeated,
  SYSTEM,
  shared,
  withCaps,
  withModels,
  withShared,
} from "../options.js";

export function declareCheck(command: Command): void {
  onSystem(command.description("prove which hazards are impossible, and attack the others"))
    .addOption(shared("epsilon"))
    .addOption(hostileOption())
    .addOption(
      choice("--fail-on <severity>", "the least severity that fails (default: low)", [
        "low",
        "medium",
        "high",
        "critical",
      ]),
    )
    .option("--all", "list every verdict, with its attack or its proof")
    .option("--against <file>", "fail only on what got worse since this older design", designFile)
    .option("--sarif <file>", "also write SARIF 2.1.0, for code scanning");
  examples(
    command,
    [
      "mama check support-desk --fail-on high",
      "mama harden my-system --out hardened",
      "mama check my-system --design hardened/design.yaml --sarif mama.sarif",
      "mama check my-system --against hardened/design.yaml",
    ],
    ["It calls no model, and exits with 1 if a hazard is open or unknown."],
  );
}

export function declareEval(command: Command): void {
  command
    .description("compare designs with baselines, under other threats")
    .argument("<system>", SYSTEM)
    .option(
      "--design <file>",
      "a design to compare; may be repeated (default: harden one with built-in players)",
      (file, files?: string[]) => repeated(designFile(file), files),
    )
    .option("--csv <file>", "also write the table as CSV")
    .option("--out <dir>", "where the archive goes (default: with models, a new folder in archives/)");
  withShared(command, "json", "config", "dry-run")
    .optionsGroup("The comparison:")
    .option("--baselines <names>", `${BASELINES.join(", ")}, or none; with commas (default: all)`, names)
    .option("--threats <names>", "adversary, targeted, injection, or none; with commas (default: all)", names)
    .option(
      "--epsilon <list>",
      "agents and reviewers that an attack may take over; with commas (default: 1,2,3,4)",
      (text) => names(text).map(atLeastOne),
    )
    .addOption(hostileOption())
    .option("--generations <n>", "new designs that quality-search tries (default: 25)", number);
  withShared(command, "attacks", "seed")
    .optionsGroup("Reviewers and planners:")
    .addOption(
      new Option("--reviewers", "compare nothing, and measure how often they are wrong").conflicts([
        "baselines",
        "threats",
        "epsilon",
        "generations",
        "attacks",
      ]),
    )
    .option("--cases <n>", "with --reviewers: the most near misses, right calls and tasks (default: 200)", number);
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"]), [
    "mama eval my-system",
    "mama harden my-system --out hardened",
    "mama eval my-system --design hardened/design.yaml --epsilon 1,2 --csv eval.csv",
    "mama eval my-system --reviewers --model ollama:qwen3:8b --dry-run",
  ]);
}

export function declarePlay(command: Command): void {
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
