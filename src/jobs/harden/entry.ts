import type { Command } from "commander";
import {
  BASELINES,
  choice,
  examples,
  hostileOption,
  number,
  onSystem,
  recorded,
  repeated,
  shared,
  withCaps,
  withModels,
  withShared,
} from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "harden",
  group: "test",
  declare,
  command: () => import("./command.js"),
  recorded: {
    job: async () => (await import("./harden.js")).HARDEN,
    views: async () => (await import("./views/views.js")).HARDEN_VIEWS,
    leaves: "design",
  },
  grid: {
    job: async () => (await import("./grid.js")).HARDEN_GRID,
    layout: async () => (await import("./views/grid-layout.js")).HARDEN_LAYOUT,
  },
};

function declare(command: Command): void {
  command.description("attack and patch a design until it is safe and does its tasks");
  recorded(onSystem(command), "design.yaml")
    .option("--findings <dir>", "add what a run of fuzz or audit found to the attacks; may be repeated", repeated)
    .addOption(shared("dry-run"))
    .optionsGroup("The game:")
    .option("--generations <n>", "new designs to try (default: 25)", number)
    .addOption(shared("attacks"))
    .option("--clean <n>", "clean episodes that model agents play per design (default: 10)", number)
    .option("--top-k <n>", "safety is the mean of this many worst attacks (default: 5)", number)
    .addOption(shared("epsilon"))
    .addOption(hostileOption())
    .option("--eta <x>", "the weight of safety against quality (default: 1)", number)
    .option("--max-reviews <n>", "take the safest design with at most this many reviews per task", number)
    .option("--reviewer-miss <share>", "reviewed attacks that are taken to get through (default: 0.5)", number)
    .option("--holdout <share>", "keep this share of the tasks back, and end with how they fare", number)
    .option("--max-broken-tasks <n>", "plans that the winner may break (default: 0)", number)
    .addOption(
      choice("--schedule <name>", "lean plays only what can change the result (default: lean)", ["lean", "paper"]),
    )
    .addOption(choice("--baseline <name>", "measure this baseline of mama eval, and harden nothing", BASELINES));
  withShared(command, "wave", "seed", "max-unscored", "repairs");
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"]), [
    "mama harden support-desk",
    "mama harden my-system --epsilon 2 --out hardened",
    "mama harden my-system --max-reviews 0.25 --holdout 0.3",
    "mama fuzz my-system --out bugs",
    "mama harden my-system --findings bugs",
    "mama harden my-system --config quick --model ollama:qwen3:8b --dry-run",
  ]);
}
