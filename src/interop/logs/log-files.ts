import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { sum, unique } from "../../support/collections.js";
import { messageOf, UserError } from "../../support/errors.js";
import { readDocument } from "../../system/files/read-document.js";
import { HAS_NUL } from "../../system/files/read-text.js";

/** `bytes` is 0 for a pipe. */
export type LogFile = { path: string; bytes: number };

/** The files that are named, and the logs in the named folders, each once. */
export function logFilesAt(paths: readonly string[]): LogFile[] {
  const named = paths.flatMap((path) => {
    if (!existsSync(path)) {
      throw new UserError("no-file", `There is no file or folder "${path}".`, { hint: "Check the path." });
    }
    if (!statSync(path).isDirectory()) return [path];
    const inside = readdirSync(path, { recursive: true, encoding: "utf8" }).sort();
    return inside.map((name) => join(path, name)).filter((file) => /\.(jsonl?|ndjson)$/i.test(file) && isFile(file));
  });
  const joined = new Set(named.flatMap(subagentLogsOf).map((path) => resolve(path)));
  // A pipe has no real path.
  return unique(
    named.filter((path) => !joined.has(resolve(path))),
    (path) => (isFile(path) ? realpathSync(path) : path),
  ).map((path) => ({
    path,
    bytes: isFile(path) ? sum([path, ...subagentLogsOf(path)].map((one) => statSync(one).size)) : 0,
  }));
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** Claude Code writes each subagent's part of the session `ID.jsonl` to a file in `ID/subagents`. */
export function subagentLogsOf(path: string): string[] {
  const folder = join(path.replace(/\.jsonl$/i, ""), "subagents");
  if (!/\.jsonl$/i.test(path) || !existsSync(folder) || !statSync(folder).isDirectory()) return [];
  const files = readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
  return files.filter((file) => file.endsWith(".jsonl") && isFile(file));
}

function decoderFor(start: Uint8Array) {
  const encoding = getBOMEncoding(start);
  if (!encoding && start.subarray(0, 4).includes(0)) throw new Error(HAS_NUL.cause.replace(/^This (.*)\.$/, "it $1"));
  return new TextDecoder(encoding ?? "utf-8", { fatal: true });
}

/** The text of a log of any size, a little at a time. YAML cannot be read in parts, and comes as one piece of JSON. */
export function* chunksOf(path: string, onRead: (bytes: number) => void = () => {}): Generator<string> {
  if (/\.ya?ml$/i.test(path)) return yield JSON.stringify(readDocument(path).value);
  const buffer = Buffer.allocUnsafe(2 ** 16);
  let descriptor: number | undefined;
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    descriptor = openSync(path, "r");
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
      decoder ??= decoderFor(buffer.subarray(0, length));
      onRead(length);
      yield decoder.decode(buffer.subarray(0, length), { stream: true });
    }
  } catch (cause) {
    const hint =
      "Give a file of JSON or JSON Lines that you may read, unpacked, in UTF-8, or in UTF-16 with a byte-order mark.";
    throw new UserError("unreadable", `"${path}" cannot be read: ${messageOf(cause)}.`, { hint, cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  for (const part of subagentLogsOf(path)) {
    yield "\n";
    yield* chunksOf(part, onRead);
  }
}
