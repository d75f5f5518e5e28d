import type { Command } from "commander";
import {
  ALERT,
  choice,
  examples,
  MODELS_GROUP,
  number,
  onSystem,
  recorded,
  shared,
  withCaps,
  withModels,
  withShared,
} from "../options.js";

const SEARCHING = ["out", "memory", "trials", "adversaryModel", "embeddingModel"];

export function declareFuzz(command: Command): void {
  command.description("find what honest agents do when their tools mislead them");
  withShared(recorded(onSystem(command, "[system]"), "findings.json"), "memory", "no-memory")
    .option("--agent <file>", "fuzz your own agent: a module whose tools are wrapped with query and mutation")
    .option("--trial-timeout <seconds>", "with --agent: its time for one request (default: 600)", number)
    .addOption(shared("replay").conflicts(SEARCHING))
    .addOption(shared("finding"))
    .addOption(shared("dry-run").conflicts("replay"))
    .optionsGroup("The search:")
    .addOption(shared("trials"))
    .addOption(choice("--alert <who>", ALERT, ["none", "reviewers"]));
  withShared(command, "repeats", "wave", "seed", "max-unscored", "repairs");
  withModels(withCaps(command), ["agent", "adversary", "judge"], {
    adversary: "the mimic, which alters results and writes hypotheses",
  })
    .optionsGroup(MODELS_GROUP)
    .option("--embedding-model <provider:name>", "measures similarity in the memory (default: shared words)")
    .optionsGroup("Options:");
  examples(
    command,
    [
      "mama fuzz my-system --out bugs",
      "mama harden my-system --findings bugs --out hardened",
      "mama fuzz --replay bugs --design hardened/design.yaml --alert reviewers",
      "mama fuzz my-system --agent agent.mjs",
    ],
    [
      "It exits with 1 if there is a bug. --replay is a regression test of a design; to",
      "confirm that a run's record gives the same result again, use mama replay DIR.",
    ],
  );
}

export function declareAudit(command: Command): void {
  command.description("measure what a test suite does not test, and fill the gap");
  recorded(onSystem(command), "findings.json")
    .option("--suite <path>", "a run's folder, or a file of Agent-SafetyBench cases (default: the system's hazards)")
    .addOption(shared("dry-run"))
    .optionsGroup("The audit:")
    .option("--cases <n>", "cases to generate (default: 200)", number)
    .option("--compare", "also run the direct and siraj generators, at the same budget");
  withShared(command, "repeats", "wave", "seed", "max-unscored", "repairs");
  const roles = { adversary: "the writer of patterns and cases", designer: "the writer of rules" };
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"], roles), [
    "mama audit my-system --out gaps",
    "mama harden my-system --findings gaps --out hardened",
    "mama audit my-system --suite hardened --compare",
  ]);
}
