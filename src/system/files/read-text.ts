import { isUtf8 } from "node:buffer";
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { UserError } from "../../support/errors.js";
import { inMegabytes, LIMITS } from "./limits.js";
import { lineAround } from "./mistakes.js";
import { InputError } from "./problems.js";

export const HAS_NUL = {
  cause: "This holds NUL bytes, as UTF-16 with no byte-order mark and binary files do.",
  hint: "Save the file as UTF-8.",
};
const NOT_UTF8 = { ...HAS_NUL, cause: "This is not UTF-8, nor UTF-16 with a byte-order mark." };

/** A file of UTF-8, or of UTF-16 with a byte-order mark, with `\n` for every line end. No encoding is guessed. */
export function readText(file: string): string {
  const bytes = readBytes(file);
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, "\n");
  // What cannot be decoded has become U+FFFD, which valid UTF-8 may hold too.
  const [nul, damage] = [text.slice(0, 4).indexOf("\0"), isUtf8(bytes) ? -1 : text.indexOf("\ufffd")];
  if (nul < 0 && damage < 0) return text;
  const [offset, mistake] = nul < 0 ? [damage, NOT_UTF8] : [nul, HAS_NUL];
  throw new InputError([{ file, line: lineAround(text, offset).number, ...mistake }]);
}

function readBytes(file: string): Buffer {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (!stats || stats.isDirectory()) {
    throw new UserError("no-file", `There is no file "${file}".`, { hint: "Check the path." });
  }
  // A pipe or a device states no size, and may have no end.
  const bytes =
    stats.size > LIMITS.fileBytes
      ? undefined
      : firstBytes(file, (stats.isFile() && stats.size) || LIMITS.fileBytes + 1);
  if (bytes && bytes.length <= LIMITS.fileBytes) return bytes;
  const message = `"${file}" is over ${inMegabytes(LIMITS.fileBytes)}, which is the limit.`;
  throw new UserError("too-large", message, { hint: "A few rows per table, or a sample of a log, are enough." });
}

function firstBytes(file: string, most: number): Buffer {
  const buffer = Buffer.allocUnsafe(most);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    for (let total = 0; ; ) {
      const length = readSync(descriptor, buffer, total, most - total, null);
      if (length === 0) return buffer.subarray(0, total);
      total += length;
    }
  } catch (cause) {
    throw new UserError("unreadable", `"${file}" cannot be read.`, { hint: "Check its permissions.", cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
