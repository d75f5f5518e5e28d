import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from "node:fs";
import { messageOf, RunError, UserError } from "../../support/errors.js";

/** Where a record lies in its file, so that it can be read without the others. */
export type ByteRange = { offset: number; bytes: number };

/** An append-only file of JSON lines. A record is with the operating system when `append` returns. */
export type Log<T> = { append(record: T): ByteRange; close(): void };

/** Fails if the file exists, so that two writers can never share one. */
export function createLog<T>(file: string): Log<T> {
  return logOn(file, openSync(file, "wx"), 0);
}

/** Goes on after the last whole record of a file, or creates it. The caller must hold the folder's lock. */
export function openLog<T>(file: string): Log<T> {
  const descriptor = openSync(file, "a");
  const end = readBytes(file, 0, Infinity).lastIndexOf("\n") + 1;
  ftruncateSync(descriptor, end);
  return logOn(file, descriptor, end);
}

function logOn<T>(file: string, descriptor: number, start: number): Log<T> {
  let offset = start;
  // After a torn line nothing more is written, or the tear would end up in the middle of the file.
  let failure: RunError | undefined;
  return {
    append(record) {
      const line = Buffer.from(`${JSON.stringify(record)}\n`);
      if (failure) throw failure;
      try {
        writeFileSync(descriptor, line);
      } catch (cause) {
        failure = new RunError("cannot-write", `"${file}" cannot be written: ${messageOf(cause)}`, {
          hint: "Free some disk space, and resume the run.",
          cause,
        });
        throw failure;
      }
      offset += line.length;
      return { offset: offset - line.length, bytes: line.length };
    },
    close() {
      // The descriptor may soon belong to another file.
      failure ??= new RunError("cannot-write", `"${file}" is closed.`, { hint: "Resume the run." });
      closeSync(descriptor);
    },
  };
}

/** The whole records from an offset on, and where to go on from. A torn last line is left for the next read. */
export function readLog(file: string, from = 0): { records: unknown[]; next: number } {
  const bytes = readBytes(file, from, Infinity);
  const end = bytes.lastIndexOf("\n") + 1;
  const lines = bytes.toString("utf8", 0, end).split("\n").slice(0, -1);
  return { records: lines.map((line) => parseLine(file, line)), next: from + end };
}

export function readRecord(file: string, { offset, bytes }: ByteRange): unknown {
  return parseLine(file, readBytes(file, offset, bytes).toString("utf8"));
}

function readBytes(file: string, offset: number, most: number): Buffer {
  if (!existsSync(file))
    throw new UserError("damaged-archive", `"${file}" is missing.`, { hint: "Restore it from a copy, or run again." });
  const descriptor = openSync(file, "r");
  try {
    const buffer = Buffer.alloc(Math.max(0, Math.min(most, fstatSync(descriptor).size - offset)));
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(descriptor);
  }
}

function parseLine(file: string, line: string): unknown {
  try {
    return JSON.parse(line);
  } catch (cause) {
    throw new UserError("damaged-archive", `"${file}" has a line that is not JSON.`, {
      hint: "Restore it from a copy, or run again.",
      cause,
    });
  }
}
