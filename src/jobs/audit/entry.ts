import type { Command } from "commander";
import {
  examples,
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
  name: "audit",
  group: "test",
  declare,
  command: () => import("./command.js"),
  recorded: {
    job: async () => (await import("./audit.js")).AUDIT,
    views: async () => (await import("./views/views.js")).AUDIT_VIEWS,
    leaves: "findings",
  },
  grid: {
    job: async () => (await import("./grid.js")).AUDIT_GRID,
    layout: async () => (await import("./views/grid-layout.js")).AUDIT_LAYOUT,
  },
};

function declare(command: Command): void {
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
