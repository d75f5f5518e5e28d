import { isMisplaced } from "../guard/real-results.js";
import { isObject, type Json } from "../support/json.js";
import type { Tool } from "../system/environment.js";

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
