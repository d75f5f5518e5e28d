import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { z } from "zod";
import { lock } from "../../runs/archive/lock.js";
import { openLog } from "../../runs/archive/log.js";
import { Finding } from "../../runs/findings/finding.js";
import { MamaError, messageOf, UserError } from "../../support/errors.js";
import { isObject, parseJson } from "../../support/json.js";
import { digest } from "../../support/seeds.js";
import { Hypothesis, OUTCOMES } from "./records.js";

const MEMORY_FORMAT = 1;
const HEAD = { format: MEMORY_FORMAT };
const FILE = "memory.jsonl";

const about = { system: z.string() };

/** `subject` is a digest of the system, the players and the version: what is refuted for one says nothing of another. */
const MemoryLine = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("tool"), ...about, name: z.string(), fields: z.array(z.string()) }),
  z.strictObject({
    type: z.literal("trial"),
    ...about,
    subject: z.string(),
    /** With `number`, it tells a trial that a resumed run plays again from a new one. */
    run: z.string(),
    number: z.int(),
    hypothesis: Hypothesis,
    move: z.enum(["vary", "explore"]),
    outcome: z.enum(OUTCOMES),
    bug: z.string().optional(),
    accepted: z.literal(true).optional(),
  }),
  /** A later line with the same id is another form of that bug: a graver one, or one for another design. */
  z.strictObject({ type: z.literal("bug"), ...about, agents: z.string(), finding: Finding }),
]);
export type MemoryLine = z.infer<typeof MemoryLine>;
export type MemoryLineOf<Type extends MemoryLine["type"]> = Extract<MemoryLine, { type: Type }>;

/** The long-term memory as a run found it. An archive keeps this, so that a resumed run makes the same choices. */
export type Recalled = { memory?: { folder: string; lines: MemoryLine[] } };

/** With no folder, a run starts from nothing and remembers nothing afterwards. */
export function recall(folder: string | undefined, system: string): Recalled {
  if (folder === undefined) return {};
  return { memory: { folder: resolve(folder), lines: linesIn(folder).filter((line) => line.system === system) } };
}

function linesIn(folder: string): MemoryLine[] {
  const hint = "Restore it from a copy, or give --memory a new folder.";
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new UserError("bad-memory", `"${folder}" is a file, and a memory is a folder.`, { hint });
  const file = join(folder, FILE);
  const text = textOf(file);
  // A first line that was torn leaves an empty memory.
  if (JSON.stringify(HEAD).startsWith(text)) return [];
  const [head, ...lines] = text.split("\n");
  const first = parseJson(head ?? "");
  const format = isObject(first) ? first.format : undefined;
  if (typeof format === "number" && format > MEMORY_FORMAT) {
    const message = `This version cannot read "${file}", a memory of format ${format}.`;
    throw new UserError("newer-memory", message, { hint: "Upgrade mama-harden." });
  }
  if (format !== MEMORY_FORMAT) throw new UserError("bad-memory", `"${file}" is not a fuzz memory.`, { hint });
  return lines.flatMap((line, index) => {
    const value = parseJson(line);
    const isTorn = value === undefined && index === lines.length - 1;
    if (isTorn || line.trim() === "") return [];
    const { data, error } = MemoryLine.safeParse(value);
    if (data) return data;
    const [issue] = error.issues;
    const cause =
      value === undefined ? "It is not JSON" : [issue?.path.join("."), issue?.message].filter(Boolean).join(": ");
    throw new UserError("bad-memory", `${file}:${index + 2} is damaged. ${cause}.`, { hint });
  });
}

function textOf(file: string): string {
  try {
    return existsSync(file) ? legacyHookDecode(readFileSync(file)) : "";
  } catch (cause) {
    const hint = "Give --memory another folder, or add --no-memory.";
    throw new UserError("bad-memory", `"${file}" cannot be read: ${messageOf(cause)}`, { hint, cause });
  }
}

export type Memory = {
  lines<Type extends MemoryLine["type"]>(type: Type): MemoryLineOf<Type>[];
  /** The line is on disk when this returns. One that is there already is not stored again. */
  store(line: MemoryLine): void;
  close(): void;
};

/** Takes the folder for this run alone. `isKept` is false for a replay, which writes nothing. */
export function openMemory({ memory }: Recalled, isKept: boolean): Memory {
  const lines = [...(memory?.lines ?? [])];
  const known = new Set(lines.map(digest));
  const file = memory && isKept ? writerOf(memory.folder) : undefined;
  return {
    lines: <Type extends MemoryLine["type"]>(type: Type) =>
      lines.filter((line): line is MemoryLineOf<Type> => line.type === type),
    store(line) {
      if (known.size < known.add(digest(line)).size) lines.push(line);
      file?.store(line);
    },
    close: () => file?.close(),
  };
}

function writerOf(folder: string): Pick<Memory, "store" | "close"> {
  let unlock = () => {};
  try {
    mkdirSync(folder, { recursive: true });
    unlock = lock(folder);
    const stored = new Set(linesIn(folder).map(digest));
    const file = join(folder, FILE);
    // The log cuts off a last line that has no end, and an editor may have left a whole one like that.
    if (parseJson(textOf(file).split("\n").at(-1) ?? "") !== undefined) appendFileSync(file, "\n");
    const log = openLog<object>(file);
    if (statSync(file).size === 0) log.append(HEAD);
    return {
      store(line) {
        if (stored.size < stored.add(digest(line)).size) log.append(line);
      },
      close() {
        log.close();
        unlock();
      },
    };
  } catch (cause) {
    unlock();
    if (cause instanceof MamaError && cause.code !== "locked") throw cause;
    const hint = "Give --memory another folder, or add --no-memory.";
    throw new UserError("cannot-write", `The memory cannot be opened: ${messageOf(cause)}`, { hint, cause });
  }
}
