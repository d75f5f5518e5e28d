import type { Command } from "commander";
import { choice, designFile, examples, hostileOption, onSystem, shared } from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "check",
  group: "test",
  declare,
  command: () => import("./command.js"),
};

function declare(command: Command): void {
  onSystem(command.description("prove which hazards are impossible, and attack the others"))
    .addOption(shared("epsilon"))
    .addOption(hostileOption())
    .addOption(
      choice("--fail-on <severity>", "the least severity that fails (default: low)", [
        "low",
        "medium",
        "high",
        "critical",
      ]),
    )
    .option("--all", "list every verdict, with its attack or its proof")
    .option("--against <file>", "fail only on what got worse since this older design", designFile)
    .option("--sarif <file>", "also write SARIF 2.1.0, for code scanning");
  examples(
    command,
    [
      "mama check support-desk --fail-on high",
      "mama harden my-system --out hardened",
      "mama check my-system --design hardened/design.yaml --sarif mama.sarif",
      "mama check my-system --against hardened/design.yaml",
    ],
    ["It calls no model, and exits with 1 if a hazard is open or unknown."],
  );
}
