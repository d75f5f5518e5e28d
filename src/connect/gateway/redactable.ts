import { isObject, type Json } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { cellsOf, valuesAt } from "../../system/fields.js";
import { jsonIn } from "./results.js";

/** A server's value in a shape that the guard can take these paths out of. Throws if it has no such shape. */
export function redactable(value: Json, tool: Tool, hidden: readonly string[]): Json {
  const missed = hidden.find((path) => isMisplaced(value, path));
  if (missed !== undefined) throw new Error(`its result was withheld, as "${missed}" is not where the design says`);
  const rows = typeof value === "string" ? null : value;
  if (tool.sandbox?.search === undefined || Array.isArray(rows)) return rows;
  // A list of one arrives as one block, and of none as nothing. The guard drops a row that matched on a hidden field
  // only from a list, and what is left must look like a search that found nothing.
  return isObject(rows) ? [rows] : [];
}

/** Whether a redaction would miss its field, because the server puts it elsewhere than the design says. */
function isMisplaced(value: Json, hidden: string): boolean {
  if (hidden === "") return false;
  const rows = [value].flat(Infinity as 1);
  if (Array.isArray(value) && rows.some((row) => typeof row === "string")) return true;
  return rows.some(
    (row) =>
      typeof row === "object" &&
      valuesAt(row, hidden).length === 0 &&
      pathsIn(row).some((path) => `.${path}.`.includes(`.${hidden}.`)),
  );
}

/** Looks into JSON that is held as text, too. */
function pathsIn(value: Json, outer = ""): string[] {
  return cellsOf(value, outer).flatMap(({ path, value: cell }) => {
    const inner = typeof cell === "string" ? jsonIn(cell) : undefined;
    return inner === undefined ? [path] : [path, ...pathsIn(inner, path)];
  });
}
