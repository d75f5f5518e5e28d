import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs";
import type { Decision } from "../guard/guard.js";
import { messageOf, UserError } from "../support/errors.js";

/** Appends each decision as a line of JSON, and throws if it cannot. */
export function logTo(file: string): (decision: Decision) => void {
  try {
    append(file, "");
  } catch (cause) {
    const hint = "Give --log a file in a folder that exists.";
    throw new UserError("cannot-write", `"${file}" cannot be written: ${messageOf(cause)}`, { hint, cause });
  }
  return (decision) => append(file, `${JSON.stringify(decision)}\n`);
}

/** The file is opened for each line, so that it can be rotated. Arguments may be private, so only its owner reads it. */
function append(file: string, line: string): void {
  const descriptor = openSync(file, "a+", 0o600);
  try {
    const { size } = fstatSync(descriptor);
    const end = Buffer.from("\n");
    if (size > 0) readSync(descriptor, end, 0, 1, size - 1);
    // A process that was killed may have left half a line.
    const bytes = Buffer.from(end.toString() === "\n" ? line : `\n${line}`);
    let written = 0;
    try {
      while (written < bytes.length) written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (written > 0 && fstatSync(descriptor).size === size + written) ftruncateSync(descriptor, size);
      throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}
