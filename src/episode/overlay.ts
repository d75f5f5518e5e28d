import type { Call, Result } from "../guard/history.js";
import { type Json, type JsonObject, own } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { matchesField } from "../system/matcher.js";
import { isIdLike, rowsIn } from "../system/rows.js";
import { tableOf, toolNamed } from "../system/tools.js";
import { afterWrite, selectorOf } from "./sandbox.js";

/** What a real read would have returned, had these writes been executed. */
export function overlaid(environment: Environment, writes: readonly Call[], read: Call, result: Result): Result {
  if (result.kind === "error") return result;
  const reader = toolNamed(environment, read.tool);
  const value = writes.reduce<Json>((before, { tool, args }) => {
    const writer = toolNamed(environment, tool);
    if (tableOf(writer) !== tableOf(reader)) return before;
    const change = (rows: JsonObject[]) =>
      tableOf(writer) === undefined
        ? rows.map((row) => updated(row, args))
        : afterWrite(writer, args, rows).filter((row, index) => index < rows.length || isFound(reader, read, row));
    const { rows, toResult } = rowsIn(before);
    return toResult(change(rows));
  }, result.value);
  return { ...result, value };
}

function isFound(reader: Tool, { args }: Call, row: JsonObject): boolean {
  return selectorOf(reader, args)(row);
}

/** With no table to go by, a write that names a row's id is taken to set the fields that it shares with that row. */
function updated(row: JsonObject, args: JsonObject): JsonObject {
  const shared = Object.entries(args).filter(([key]) => own(row, key) !== undefined);
  const isNamed = shared.some(([key, value]) => isIdLike(key) && matchesField(value, own(row, key) ?? null));
  return isNamed ? { ...row, ...Object.fromEntries(shared) } : row;
}
