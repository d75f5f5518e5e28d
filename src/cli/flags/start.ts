import type { Command } from "commander";
import { examples, withShared } from "../../cli-kit/options.js";

export function declareInit(command: Command): void {
  command
    .description("write a small, commented system to start from")
    .argument("<dir>", "a folder for the system; nothing in it is overwritten");
  examples(withShared(command, "json"), ["mama init my-system", "mama check my-system"]);
}

export function declareList(command: Command): void {
  examples(withShared(command.description("list the built-in systems"), "json"), ["mama list", "mama check travel"]);
}

export function declareSetup(command: Command): void {
  command
    .description("install the Python side of the agentdojo:SUITE systems")
    .argument("<what>", "the word agentdojo")
    .option("--python <program>", "make the virtual environment anew with this Python (default: python3)");
  examples(withShared(command, "json"), ["mama setup agentdojo", "mama check agentdojo:banking"]);
}
