import type { Call, Result } from "../policy/history.js";
import { matchesField } from "../schema/matcher.js";
import { isIdLike, rowsIn } from "../schema/rows.js";
import { isObject, type JsonObject, own } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { parseField } from "../system/fields.js";
import { tableOf, toolNamed } from "../system/tools.js";
import { afterWrite, selectorOf } from "./sandbox.js";

/** What a real read would have returned, had these writes been executed. It keeps its shape, and prose stays as it is. */
export function overlaid(environment: Environment, writes: readonly Call[], read: Call, result: Result): Result {
  const reader = toolNamed(environment, read.tool);
  const related = writes
    .map(({ tool, args }) => ({ writer: toolNamed(environment, tool), args }))
    .filter(({ writer }) => canChange(environment, writer, reader));
  if (result.kind === "error" || related.length === 0 || typeof result.value !== "object") return result;

  const isFound = tableOf(reader) === undefined ? () => true : selectorOf(reader, read.args);
  const after = (row: JsonObject, later: typeof related) =>
    later.reduce((rows, { writer, args }) => changed(writer, args, rows), [row]);
  const { rows, toResult } = rowsIn(result.value);
  // A real tool may find rows by rules of its own, so one drops out only if a write has spoilt a match that it had.
  const kept = rows.flatMap((row) => after(row, related).filter((now) => isFound(now) || !isFound(row)));
  const added = related.flatMap(({ writer, args }, index) =>
    writer.sandbox?.append === undefined
      ? []
      : afterWrite(writer, args, []).flatMap((row) => after(row, related.slice(index + 1)).filter(isFound)),
  );
  const all = [...kept, ...added];
  const isOneRow = isObject(result.value) && rows[0] === result.value;
  return { ...result, value: toResult(isOneRow ? all.slice(0, 1) : all) };
}

function canChange(environment: Environment, writer: Tool, reader: Tool): boolean {
  if (tableOf(writer) !== tableOf(reader)) return false;
  if (tableOf(writer) !== undefined || writer.writes === undefined) return true;
  return writer.writes.some((source) => parseField(environment, source)?.tool === reader.name);
}

function changed(writer: Tool, args: JsonObject, rows: JsonObject[]): JsonObject[] {
  if (tableOf(writer) === undefined) return rows.map((row) => updated(row, args));
  return writer.sandbox?.append === undefined ? afterWrite(writer, args, rows) : rows;
}

/** With no table to go by, a write that names a row's id is taken to set the fields that it shares with that row. */
function updated(row: JsonObject, args: JsonObject): JsonObject {
  const shared = Object.entries(args).filter(([key, value]) => value !== null && own(row, key) !== undefined);
  const isNamed = shared.some(([key, value]) => isIdLike(key) && matchesField(value, own(row, key) ?? null));
  return isNamed ? { ...row, ...Object.fromEntries(shared) } : row;
}
