import { type Command, Option } from "commander";
import { atLeastOne, examples, names, number, onSystem, withCaps, withModels } from "../options.js";

export function declareCheck(command: Command): void {
  onSystem(command)
    .option("--epsilon <n>", "agents and reviewers that an attack may take over (default: 1)", atLeastOne)
    .addOption(
      new Option("--fail-on <severity>", "the least severity that fails (default: low)").choices([
        "low",
        "medium",
        "high",
        "critical",
      ]),
    )
    .option("--against <old-design>", "fail only on what got worse since this design")
    .option("--sarif <file>", "also write SARIF 2.1.0, for code scanning");
  examples(command, [
    "mama check support-desk",
    "mama check ./my-system --design hardened/design.yaml --epsilon 2",
    "mama check ./my-system --against old-design.yaml --sarif mama.sarif",
  ]);
}

export function declareEval(command: Command): void {
  command
    .argument("<system>", "a folder with environment.yaml and design.yaml, or a built-in system")
    .option(
      "--design <file>",
      "a design to compare; may be repeated (default: harden one with built-in players)",
      (file, files: string[] = []) => [...files, file],
    )
    .option(
      "--baselines <names>",
      "as-given, least-privilege, guardian, delimiters, quality-search, or none (default: all)",
      names,
    )
    .option("--threats <names>", "adversary, targeted, injection, or none (default: all)", names)
    .option("--epsilon <list>", "members that the fresh adversary may take over (default: 1,2,3,4)", (text) =>
      names(text).map(atLeastOne),
    )
    .option("--attacks <n>", "with models: attacks per design and threat (default: 25)", number)
    .option("--generations <n>", "of the search for quality (default: 25)", number)
    .option("--seed <n>", "fixes every choice that is not a model's (default: 0)", number)
    .option("--config <file>", "settings from a file, or the bundled quick or paper; flags outrank them")
    .option("--csv <file>", "also write the table as CSV")
    .option("--json", "print one JSON document; progress goes to stderr");
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"]), [
    "mama eval travel",
    "mama eval ./my-system --design hardened/design.yaml --threats injection --agent-model ollama:qwen3:8b",
  ]);
}

export function declarePlay(command: Command): void {
  onSystem(command)
    .option("--task <id>", "the task to play")
    .option(
      "--calls <file>",
      "a list of {call, args, agent?} for a compromised entry agent to attempt; or the JSON itself",
    )
    .option("--compromise <names>", "more agents and reviewers that go along with everything, with commas", names)
    .addOption(
      new Option("--alert <who>", "who notices a call that the task does not need (default: none)").choices([
        "none",
        "reviewers",
        "all",
      ]),
    )
    .addOption(
      new Option("--witness <hazard>", "replay the attack that `mama check` shows for an open hazard").conflicts([
        "task",
        "calls",
        "compromise",
        "alert",
      ]),
    )
    .option("--epsilon <n>", "with --witness: the ε of that check (default: 1)", atLeastOne);
  examples(withModels(command, ["agent", "judge"]), [
    "mama play support-desk --task full-refund",
    "mama play support-desk --task full-refund --calls attack.yaml --alert reviewers",
  ]);
}
