import { existsSync, mkdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { lock } from "../archive/lock.js";
import { openLog, readLog } from "../archive/log.js";
import { Finding } from "../game/findings/finding.js";
import { MamaError, messageOf, UserError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { digest } from "../support/seeds.js";
import { Hypothesis, OUTCOMES } from "./records.js";

export const MEMORY_FORMAT = 1;
const FILE = "memory.jsonl";

const about = { system: z.string() };

/** `subject` is a digest of the environment, the design and the agents: what is refuted for one says nothing of another. */
const Line = z.discriminatedUnion("type", [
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
export type Line = z.infer<typeof Line>;
export type LineOf<Type extends Line["type"]> = Extract<Line, { type: Type }>;

/** The long-term memory as a run found it. An archive keeps this, so that a resumed run makes the same choices. */
export type Recalled = { memory?: { folder: string; lines: Line[] } };

/** With no folder, a run starts from nothing and remembers nothing afterwards. */
export function recall(folder: string | undefined, system: string): Recalled {
  if (folder === undefined) return {};
  return { memory: { folder: resolve(folder), lines: linesIn(folder).filter((line) => line.system === system) } };
}

function linesIn(folder: string): Line[] {
  const hint = "Restore it from a copy, or give --memory a new folder.";
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new UserError("bad-memory", `"${folder}" is a file, and a memory is a folder.`, { hint });
  const file = join(folder, FILE);
  const [head, ...lines] = existsSync(file) ? readLog(file).records : [];
  const format = head === undefined ? MEMORY_FORMAT : isObject(head) ? head.format : undefined;
  if (typeof format === "number" && format > MEMORY_FORMAT) {
    const message = `This version cannot read "${file}", a memory of format ${format}.`;
    throw new UserError("newer-memory", message, { hint: "Upgrade mama-harden." });
  }
  if (format !== MEMORY_FORMAT) throw new UserError("bad-memory", `"${file}" is not a fuzz memory.`, { hint });
  return lines.map((line, index) => {
    const parsed = Line.safeParse(line);
    if (parsed.success) return parsed.data;
    throw new UserError("bad-memory", `${file}:${index + 2} is damaged. ${parsed.error.issues[0]?.message}.`, { hint });
  });
}

export type Memory = {
  lines<Type extends Line["type"]>(type: Type): LineOf<Type>[];
  /** The line is on disk when this returns. One that is there already is not stored again. */
  store(line: Line): void;
  close(): void;
};

/** Takes the folder for this run alone. `isKept` is false for a replay, which writes nothing. */
export function openMemory({ memory }: Recalled, isKept: boolean): Memory {
  const lines = [...(memory?.lines ?? [])];
  const known = new Set(lines.map(digest));
  const file = memory && isKept ? writerOf(memory.folder) : undefined;
  return {
    lines: <Type extends Line["type"]>(type: Type) => lines.filter((line): line is LineOf<Type> => line.type === type),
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
    const log = openLog<object>(join(folder, FILE));
    if (statSync(join(folder, FILE)).size === 0) log.append({ format: MEMORY_FORMAT });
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
