import type { Command } from "commander";
import type { Io } from "./io.js";

/** A command of `mama`. `--help` loads every entry, so the file that holds one imports nothing heavy. */
export type CommandEntry = {
  name: string;
  /** Gives it its description, flags and examples. */
  declare(command: Command): void;
  /** Its action, loaded only when it runs. That types its own flags, and resolves to the exit code. */
  command(): Promise<{ run(operands: string[], flags: object, io: Io): Promise<number> }>;
};
