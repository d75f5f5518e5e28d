import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { messageOf, RunError, UserError } from "../../support/errors.js";
import type { Store, StoreLog } from "./store.js";

/**
 * A list is a file of JSON lines, and takes no lock, so that a process that is killed holds up nobody. Each line names
 * the line that it follows. Of two that follow the same, the first in the file counts, and the other's writer reads
 * that it has lost. This relies on appends being whole, which local disks promise and NFS does not.
 */
type Line<Entry> = { id: string; after: string; keepUntil?: number; entry: Entry };

const { O_APPEND, O_CREAT, O_RDONLY, O_RDWR } = fs.constants;
const SWEEP_EVERY_MS = 600_000;
const HEAD_BYTES = 100;
const LIST = /^[0-9a-f]{32}\.jsonl$/;
const flush = promisify(fs.fdatasync);

/** A store in a folder, which the processes of one machine can share. An entry is on the disk when it is appended. */
export async function folderStore(given: string): Promise<Store> {
  const folder = resolve(given);
  const filesIn = (group: string) =>
    (unlessMissing(() => fs.readdirSync(join(folder, group))) ?? [])
      .filter((name) => LIST.test(name))
      .map((name) => join(folder, group, name));

  function sweep(group: string): void {
    const stamp = join(folder, group, "swept");
    if (Date.now() - (unlessMissing(() => fs.statSync(stamp).mtimeMs) ?? 0) < SWEEP_EVERY_MS) return;
    fs.writeFileSync(stamp, "\n");
    for (const file of filesIn(group)) {
      const head = withFile(file, O_RDONLY, (descriptor) => readAt(descriptor, 0, HEAD_BYTES).toString());
      if (Number(/"after":"","keepUntil":(\d+),/.exec(head ?? "")?.[1]) < Date.now()) fs.rmSync(file, { force: true });
    }
  }

  async function check(): Promise<void> {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
    const { bavail, blocks } = fs.statfsSync(folder);
    if (bavail === 0 && blocks > 0) throw new Error("the disk is full");
  }

  try {
    if (given.trim() === "") throw new Error("it has no name");
    await check();
  } catch (cause) {
    const hint = "Give a folder that you can write to, or redis://HOST.";
    throw new UserError("bad-state", `"${given}" cannot hold the state: ${messageOf(cause)}`, { hint, cause });
  }
  return {
    log: (group, name) => {
      const file = join(folder, group, `${createHash("sha256").update(name).digest("hex").slice(0, 32)}.jsonl`);
      return fileLog(file, () => sweep(group));
    },
    async firsts<Entry>(group: string) {
      const lists = await Promise.all(filesIn(group).map((file) => fileLog<Entry>(file, () => {}).read()));
      return lists.flatMap((entries) => (entries === "gone" ? [] : entries.slice(0, 1)));
    },
    check,
    close: async () => {},
  };
}

function fileLog<Entry>(file: string, onCreate: () => void): StoreLog<Entry> {
  let offset = 0;
  let last = "";
  let head: Buffer | undefined;
  const known = new Set<string>();
  // What others added right after this reader's own line.
  const unread: Entry[] = [];

  /** The lines after those that were read. Undefined if this is no longer the same file. */
  function look(descriptor: number): { lines: Line<Entry>[]; end: number } | undefined {
    if (head && !readAt(descriptor, 0, head.length).equals(head)) return undefined;
    const size = fs.fstatSync(descriptor).size;
    if (size < offset) return undefined;
    const bytes = readAt(descriptor, offset, size - offset);
    const whole = bytes.lastIndexOf("\n") + 1;
    return {
      lines: bytes
        .toString("utf8", 0, whole)
        .split("\n")
        .flatMap(lineIn<Entry>),
      end: offset + whole,
    };
  }

  function moveOn(descriptor: number, lines: Line<Entry>[], end: number): Entry[] {
    const entries: Entry[] = [];
    for (const { id, after, entry } of lines) {
      // Going on without an entry could forget a call that a control must count.
      if (after !== "" && !known.has(after)) throw damaged(file);
      if (after !== last) continue;
      last = id;
      known.add(id);
      entries.push(entry);
    }
    offset = end;
    if (last !== "") head ??= readAt(descriptor, 0, Math.min(HEAD_BYTES, end));
    return entries;
  }

  return {
    async read() {
      const entries = withFile(file, O_RDONLY, (descriptor) => {
        const found = look(descriptor);
        return found && moveOn(descriptor, found.lines, found.end);
      });
      if (!entries) return last === "" ? [] : "gone";
      return [...unread.splice(0), ...entries];
    },
    async append(entry, keepUntil) {
      if (unread.length > 0) return false;
      const isFirst = last === "";
      if (isFirst) {
        fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
        onCreate();
      }
      const descriptor = unlessMissing(() => fs.openSync(file, O_RDWR | O_APPEND | (isFirst ? O_CREAT : 0), 0o600));
      if (descriptor === undefined) return false;
      try {
        if (look(descriptor)?.lines.some(({ after }) => after === last) !== false) return false;
        const id = randomBytes(9).toString("base64url");
        const line: Line<Entry> = { id, after: last, keepUntil: isFirst ? keepUntil : undefined, entry };
        // The first line break ends what a full disk may have torn.
        const bytes = Buffer.from(`\n${JSON.stringify(line)}\n`);
        if (fs.writeSync(descriptor, bytes) < bytes.length) throw new Error(`"${file}" was written only in part.`);
        const found = look(descriptor);
        if (found?.lines.find(({ after }) => after === last)?.id !== id) return false;
        await flush(descriptor);
        unread.push(...moveOn(descriptor, found.lines, found.end).slice(1));
        return true;
      } finally {
        fs.closeSync(descriptor);
      }
    },
    remove: async () => fs.rmSync(file, { force: true }),
  };
}

/** A line that is not JSON was torn, and its writer was told so. */
function lineIn<Entry>(text: string): Line<Entry>[] {
  try {
    return text === "" ? [] : [JSON.parse(text) ?? {}];
  } catch {
    return [];
  }
}

function damaged(file: string): RunError {
  return new RunError("damaged-state", `"${file}" has lost a line.`, {
    hint: "Restore it from a copy, or delete it and with it what it counted.",
  });
}

function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, length && fs.readSync(descriptor, buffer, 0, length, position));
}

function withFile<T>(file: string, flags: number, use: (descriptor: number) => T): T | undefined {
  const descriptor = unlessMissing(() => fs.openSync(file, flags));
  if (descriptor === undefined) return undefined;
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function unlessMissing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}
