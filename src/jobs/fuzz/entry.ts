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
} from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "fuzz",
  group: "test",
  declare,
  command: () => import("./command.js"),
  recorded: {
    job: async () => (await import("./fuzz.js")).FUZZ,
    views: async () => (await import("./views/views.js")).FUZZ_VIEWS,
    leaves: "findings",
  },
  grid: {
    job: async () => (await import("./grid.js")).FUZZ_GRID,
    layout: async () => (await import("./views/grid-layout.js")).FUZZ_LAYOUT,
  },
};

const SEARCHING = ["out", "memory", "trials", "adversaryModel", "embeddingModel"];

function declare(command: Command): void {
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
