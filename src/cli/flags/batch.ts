import type { Command } from "commander";
import { atLeastOne, concurrencyOption, examples, shared, withShared } from "../../cli-kit/options.js";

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
