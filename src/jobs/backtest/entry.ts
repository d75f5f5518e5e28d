import type { Command } from "commander";
import { examples, onSystem, withShared } from "../../cli-kit/options.js";
import type { JobEntry } from "../entry.js";

export const ENTRY: JobEntry = {
  name: "backtest",
  group: "use",
  declare,
  command: () => import("./command.js"),
};

function declare(command: Command): void {
  onSystem(command.description("see what a design would have refused in your logs"))
    .argument("<logs...>", "files or folders of logged conversations, of any size")
    .option("--time <path>", "where a log's record holds its time (default: the environment's now, or the present)")
    .option("--report <file>", "also write a report: Markdown if the name ends in .md, and else HTML")
    .option("--decisions <file>", "also write each decision as a line of JSON");
  examples(
    withShared(command, "where", "session", "failed"),
    [
      "mama backtest my-system logs/ --design hardened/design.yaml --report backtest.html",
      "mama backtest my-system chats.jsonl --session user=meta.user --failed Error",
    ],
    ["It calls no model and no tool, and exits with 1 if a working call is refused."],
  );
}
