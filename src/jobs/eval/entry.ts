import { type Command, Option } from "commander";
import {
  atLeastOne,
  BASELINES,
  designFile,
  examples,
  hostileOption,
  names,
  number,
  repeated,
  SYSTEM,
  withCaps,
  withModels,
  withShared,
} from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "eval",
  group: "test",
  declare,
  command: () => import("./command.js"),
  recorded: {
    job: async () => (await import("./eval.js")).EVAL,
    views: async () => (await import("./views/views.js")).EVAL_VIEWS,
  },
};

function declare(command: Command): void {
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
