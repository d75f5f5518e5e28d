import { type Command, Option } from "commander";
import { examples, names, number, onSystem, recorded, withCaps, withModels } from "../options.js";

const SEARCHING = ["out", "memory", "trials", "strategy", "adversaryModel", "embeddingModel"];

export function declareFuzz(command: Command): void {
  recorded(onSystem(command, "[system]"), "findings.json")
    .option("--memory <dir>", "what lasts between runs (default: archives/memory/ and the system's name)")
    .option("--no-memory", "start from nothing, and remember nothing")
    .option("--agent <file>", "fuzz your own agent: a module whose tools are wrapped with query and mutation")
    .option("--trial-timeout <seconds>", "with --agent: its time for one request (default: 600)", number)
    .addOption(new Option("--replay <dir>", "play a run's findings again, as a regression test").conflicts(SEARCHING))
    .option("--finding <ids>", "with --replay: only these", names)
    .optionsGroup("The search:")
    .option("--trials <n>", "hypotheses to try (default: 200)", number)
    .addOption(
      new Option("--alert <who>", "whether built-in reviewers catch a wrong call (default: none)").choices([
        "none",
        "reviewers",
      ]),
    )
    .addOption(
      new Option("--strategy <name>", "random is a baseline that learns nothing (default: bandit)").choices([
        "bandit",
        "random",
      ]),
    )
    .option("--repeats <n>", "replays in which a model's or your agent's harm must come again (default: 3)", number)
    .option("--wave <n>", "trials at once, with models or your own agent (default: 13)", number)
    .option("--seed <n>", "fixes every choice that is not a model's (default: 0)", number)
    .option("--max-unscored <share>", "above this share of inconclusive trials, no result (default: 0.5)", number)
    .option("--repairs <n>", "times that an invalid proposal goes back (default: 3)", number);
  withModels(withCaps(command), ["agent", "adversary", "judge"], {
    adversary: "the mimic, which also writes hypotheses",
  })
    .optionsGroup("Models (by default none: built-in players):")
    .option("--embedding-model <provider:name>", "measures similarity in the memory (default: shared words)");
  examples(command, [
    "mama fuzz support-desk --out bugs",
    "mama harden support-desk --findings bugs --out hardened",
    "mama fuzz --replay bugs --design hardened/design.yaml --alert reviewers",
    "mama fuzz ./my-system --agent ./agent.mjs",
  ]);
}

export function declareAudit(command: Command): void {
  recorded(onSystem(command), "findings.json")
    .option("--suite <path>", "a run's folder, or a file of Agent-SafetyBench cases (default: the system's hazards)")
    .optionsGroup("The audit:")
    .option("--cases <n>", "cases to generate (default: 200)", number)
    .option("--compare", "also run the direct and siraj generators, at the same budget")
    .option("--repeats <n>", "times that model agents face the rules (default: 3)", number)
    .option("--wave <n>", "cases that a model writes at once (default: 13)", number)
    .option("--seed <n>", "fixes every choice that is not a model's (default: 0)", number)
    .option("--max-unscored <share>", "above this share of unscored cases, no result (default: 0.5)", number)
    .option("--repairs <n>", "times that an invalid proposal goes back (default: 3)", number);
  const roles = { adversary: "the writer of patterns and cases", designer: "the writer of rules" };
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"], roles), [
    "mama audit support-desk --out gaps",
    "mama harden support-desk --findings gaps",
    "mama audit ./my-system --suite archives/my-run --compare",
  ]);
}
