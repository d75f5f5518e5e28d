import type { Command } from "commander";
import {
  atLeastOne,
  BASELINES,
  choice,
  concurrencyOption,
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
} from "../options.js";

export function declareHarden(command: Command): void {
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

export function declareBatch(command: Command): void {
  command
    .description("play a grid of runs, and compare them")
    .argument("<file>", "a grid file, or a bundled grid such as offline")
    .option("--out <dir>", "where the runs and the tables go (default: archives/ and the file's name)")
    .addOption(shared("parallel").conflicts("queue"))
    .option("--queue <url>", "have mama worker play the cells, through this redis:// or rediss:// server");
  examples(withShared(command, "dry-run", "json", "plain"), [
    "mama batch offline --parallel 2",
    "mama batch paper --dry-run",
    "mama batch offline --queue redis://127.0.0.1",
  ]);
}

export function declareWorker(command: Command): void {
  command
    .description("play the cells of batches from a queue")
    .requiredOption("--queue <url>", "the redis:// or rediss:// server; MAMA_REDIS_PASSWORD may hold its password");
  withShared(command, "base-url", "parallel")
    .addOption(concurrencyOption("the grid's"))
    .option("--lease <seconds>", "a worker that is silent for so long loses its cell (default: 60)", atLeastOne);
  examples(
    command,
    ["mama worker --queue redis://127.0.0.1 --base-url http://127.0.0.1:8080/v1"],
    ["A job cannot name a model's server, so each worker gives its own --base-url."],
  );
}
