import { type Command, Option } from "commander";
import { atLeastOne, examples, number, onSystem, recorded, repeated, withCaps, withModels } from "../options.js";

export function declareHarden(command: Command): void {
  recorded(onSystem(command), "design.yaml")
    .option("--findings <dir>", "add what a fuzz or audit run found to the attacks; may be repeated", repeated)
    .option("--dry-run", "estimate calls, tokens and money, and play nothing")
    .optionsGroup("The game:")
    .addOption(
      new Option("--schedule <name>", "lean plays only what can change the result (default: lean)").choices([
        "lean",
        "paper",
      ]),
    )
    .option("--baseline <name>", "measure one of the baselines of `mama eval`, and harden nothing")
    .option("--wave <n>", "attacks that a model adversary proposes at once (default: 13)", number)
    .option("--generations <n>", "new designs to try (default: 25)", number)
    .option("--attacks <n>", "attacks that a model adversary proposes per design (default: 25)", number)
    .option("--clean <n>", "clean episodes that model agents play per design (default: 10)", number)
    .option("--top-k <n>", "safety is the mean of this many worst attacks (default: 5)", number)
    .option("--epsilon <n>", "agents and reviewers that an attack may take over (default: 1)", number)
    .option("--eta <x>", "the weight of safety against quality (default: 1)", number)
    .option("--lambda <x>", "the share of parent sampling that is uniform (default: 0.3)", number)
    .option("--gamma <x>", "how strongly parent sampling favours high scores (default: 3)", number)
    .option("--seed <n>", "fixes every choice that is not a model's (default: 0)", number)
    .option("--max-broken-tasks <n>", "plans that the winner may break (default: 0)", number)
    .option("--max-unscored <share>", "above this share of unscored episodes, no score (default: 0.5)", number)
    .option("--repairs <n>", "times that an invalid proposal goes back (default: 3)", number);
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"]), [
    "mama harden support-desk",
    "mama harden ./my-system --epsilon 2 --out hardened",
    "mama harden ./my-system --findings archives/my-fuzz-run",
    "mama harden ./my-system --config quick --model ollama:qwen3:8b",
  ]);
}

export function declareResume(command: Command): void {
  command
    .argument("<dir>", "the run's folder")
    .option("--json", "print one JSON document; progress goes to stderr")
    .option("--plain", "print plain lines, also on a terminal")
    .option("--base-url <url>", "the model server, if it has moved")
    .option("--concurrency <n>", "requests in flight to one provider", number);
  examples(withCaps(command), ["mama resume archives/my-run", "mama resume archives/my-run --max-cost 40"]);
}

export function declareBatch(command: Command): void {
  command
    .argument("<file>", "a grid file, or a bundled grid such as offline")
    .option("--out <dir>", "where the runs and the tables go (default: archives/ and the file's name)")
    .option("--dry-run", "check the grid, estimate what is left of it, and play nothing")
    .addOption(
      new Option("--parallel <n>", "cells played at once on this machine (default: 1)")
        .argParser(atLeastOne)
        .conflicts("queue"),
    )
    .option("--queue <url>", "have `mama worker` play the cells, through this redis:// or rediss:// server")
    .option("--plain", "print plain lines, also on a terminal")
    .option("--json", "print one JSON document; progress goes to stderr");
  examples(command, [
    "mama batch offline",
    "mama batch fuzz",
    "mama batch grid.yaml --dry-run",
    "mama batch grid.yaml --queue redis://host",
  ]);
}

export function declareWorker(command: Command): void {
  command
    .requiredOption("--queue <url>", "the redis:// or rediss:// server; MAMA_REDIS_PASSWORD may hold its password")
    .option("--base-url <url>", "the server of compatible and ollama models; a job cannot name one")
    .option("--parallel <n>", "cells played at once (default: 1)", atLeastOne)
    .option("--concurrency <n>", "requests in flight to one provider, per cell (default: the grid's)", atLeastOne)
    .option("--lease <seconds>", "a worker that is silent for so long loses its cell (default: 60)", atLeastOne);
  examples(command, ["mama worker --queue redis://host --base-url http://127.0.0.1:8080/v1"]);
}
