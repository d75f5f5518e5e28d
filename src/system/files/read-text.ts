import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { UserError } from "../../support/errors.js";
import { inMegabytes, LIMITS } from "./limits.js";
import { InputError } from "./problems.js";

/** A file of UTF-8 or UTF-16, with `\n` for every line end. No other encoding is guessed. */
export function readText(file: string): string {
  return decode(readBytes(file), file);
}

function readBytes(file: string): Buffer {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (!stats || stats.isDirectory()) {
    throw new UserError("no-file", `There is no file "${file}".`, { hint: "Check the path." });
  }
  const bytes = stats.size > LIMITS.fileBytes ? undefined : bytesWithinLimit(file);
  if (bytes) return bytes;
  const message = `"${file}" is over ${inMegabytes(LIMITS.fileBytes)}, which is the limit.`;
  throw new UserError("too-large", message, { hint: "A few rows per table, or a sample of a log, are enough." });
}

/** A pipe or a device states no size, and may have no end. */
function bytesWithinLimit(file: string): Buffer | undefined {
  const chunks: Buffer[] = [];
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const buffer = Buffer.allocUnsafe(2 ** 16);
    for (let total = 0; total <= LIMITS.fileBytes; ) {
      const length = readSync(descriptor, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    return undefined;
  } catch (cause) {
    throw new UserError("unreadable", `"${file}" cannot be read.`, { hint: "Check its permissions.", cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** From the first two bytes of a file. */
export function encodingOf([first, second]: Uint8Array): string {
  const isLittle = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const isBig = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  return isLittle ? "utf-16le" : isBig ? "utf-16be" : "utf-8";
}

function decode(bytes: Buffer, file: string): string {
  const encoding = encodingOf(bytes);
  const refusal = (line: number) =>
    new InputError([{ file, line, cause: "This is not UTF-8 or UTF-16 text.", hint: "Save the file as UTF-8." }]);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw refusal(new TextDecoder(encoding).decode(bytes).split("\ufffd")[0]?.split("\n").length ?? 1);
  }
  // UTF-32 and binary files decode without an error, into text that is full of these.
  if (text.slice(0, 4).includes("\0")) throw refusal(1);
  return text.replace(/\r\n?/g, "\n");
}
