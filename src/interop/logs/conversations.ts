import { canonical, isObject, type Json, type JsonObject } from "../../support/json.js";
import { LOG_FORMATS } from "./formats/all.js";
import type { LogFormat } from "./formats/format.js";
import { WRAPPER_KEYS } from "./formats/messages.js";
import { type Gathered, withoutBeginnings } from "./longest.js";
import { type About, aboutOf, joined, type LogOptions } from "./options.js";
import { type LogRecord, recordsIn } from "./records.js";
import { type LoggedTask, recordedOf } from "./steps.js";

/** All that a log holds. A reader must account for what is not a conversation, or it reports on less than it seems to. */
export type LogEntry =
  { kind: "conversation"; conversation: LoggedTask } | { kind: "not-picked" | "unreadable" | "unknown"; line: number };

/**
 * The conversations of a log, as it is read. `mostOpen` bounds the memory: a conversation counts as over once that
 * many others have had a record since its last.
 */
export function* entriesIn(
  file: string,
  chunks: Iterable<string>,
  options: LogOptions,
  mostOpen = Infinity,
): Generator<LogEntry> {
  for (const found of withoutBeginnings(gathered(recordsIn(file, chunks), options, mostOpen), mostOpen)) {
    if ("kind" in found) yield found;
    else if (found.about.matched.length < (options.where?.length ?? 0)) yield { kind: "not-picked", line: found.line };
    else yield { kind: "conversation", conversation: recordedOf(file, found, options) };
  }
}

/** `keys` are those of the traces that have joined this thread. */
type Open = { keys: string[]; format: LogFormat; parts: JsonObject[]; about: About; line: number; record: number };

function* gathered(
  records: Iterable<LogRecord>,
  options: LogOptions,
  mostOpen: number,
): Generator<Gathered | LogEntry> {
  const open = new Map<string, Open>();
  const threads = new Map<string, string>();
  const closed = ({ format, parts, keys: _keys, ...rest }: Open): Gathered => ({
    ...format.conversationOf(parts),
    ...rest,
  });
  let innerLists = 0;
  let record = 0;

  function* take(value: Json, line: number, list: string, outer: JsonObject[]): Generator<Gathered | LogEntry> {
    if (Array.isArray(value)) {
      const inner = `inner ${innerLists++}`;
      for (const element of value) yield* take(element, line, inner, outer);
      return;
    }
    if (!isObject(value)) return yield { kind: "unknown", line };
    for (const [index, format] of LOG_FORMATS.entries()) {
      const parts = format.partsOf(value);
      for (const part of parts) {
        const about = aboutOf([part.value, value, ...outer], options);
        if (part.of === undefined) yield closed({ format, parts: [part.value], about, line, record, keys: [] });
        else {
          const key = canonical([index, part.of, part.of === null && list]);
          const thread = part.thread ? canonical([index, "thread", part.thread]) : undefined;
          yield* add(key, thread, { format, parts: [part.value], about, line, record, keys: [] });
        }
      }
      if (parts.length > 0) return;
    }
    const inner = [...WRAPPER_KEYS, "conversation"].map((key) => value[key]).find(Array.isArray);
    if (inner) yield* take(inner, line, list, [value, ...outer]);
    else yield { kind: "unknown", line };
  }

  function* add(own: string, thread: string | undefined, more: Open): Generator<Gathered> {
    const isJoining = thread !== undefined && !threads.has(own);
    if (isJoining) threads.set(own, thread);
    const key = threads.get(own) ?? own;
    const earlier = [key, ...(isJoining ? [own] : [])].flatMap((one) => open.get(one) ?? []);
    const [whole = more, ...rest] = [...earlier, more];
    for (const { parts, about } of rest) {
      for (const part of parts) whole.parts.push(part);
      whole.about = joined(whole.about, about);
    }
    if (isJoining) whole.keys.push(own);
    for (const one of [own, key]) open.delete(one);
    open.set(key, whole);
    for (const [oldest, one] of open) {
      if (open.size <= mostOpen) break;
      open.delete(oldest);
      for (const its of one.keys) threads.delete(its);
      yield closed(one);
    }
  }

  for (const { value, line, list } of records) {
    record++;
    if (value === undefined) yield { kind: "unreadable", line };
    else yield* take(value, line, String(list), []);
  }
  for (const one of [...open.values()].sort((a, b) => a.record - b.record)) yield closed(one);
}
