import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "../support/errors.js";

/** Writes the file that a flag names. */
export function save(file: string, text: string, flag: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (cause) {
    throw new UserError("cannot-write", `"${file}" cannot be written: ${messageOf(cause)}`, {
      hint: `Give ${flag} another path.`,
      cause,
    });
  }
}
