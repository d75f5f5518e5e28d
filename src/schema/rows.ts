import { elementsOf, isObject, type Json, type JsonObject } from "../support/json.js";
import { after, EVERY, KEYS, valuesAt } from "./paths.js";

/** A result as rows, and the way back. A value that has no fields is a row whose one field is named "". */
export type Rows = { rows: JsonObject[]; toResult(rows: readonly JsonObject[]): Json };

/** A tool may give its rows as a list, as one row or none, or as the only list in an envelope. */
export function rowsIn(result: Json): Rows {
  const toRow = (value: Json): JsonObject => (isObject(value) ? value : { "": value });
  const toValue = (row: JsonObject): Json => (Object.hasOwn(row, "") ? (row[""] ?? null) : row);
  if (Array.isArray(result)) return { rows: result.map(toRow), toResult: (rows) => rows.map(toValue) };
  const lists = Object.entries(isObject(result) && !Object.keys(result).some(isIdLike) ? result : {}).filter(
    ([, inner]) => Array.isArray(inner) && inner.every(isObject),
  );
  const [list] = lists;
  if (list && lists.length === 1 && isObject(result)) {
    const { rows, toResult } = rowsIn(list[1]);
    return { rows, toResult: (changed) => ({ ...result, [list[0]]: toResult(changed) }) };
  }
  return {
    rows: result === null ? [] : [toRow(result)],
    toResult: (rows) => (rows.length > 1 ? rows.map(toValue) : rows[0] ? toValue(rows[0]) : null),
  };
}

export function isIdLike(key: string): boolean {
  return /^(id_?|uuid|key)$/i.test(key);
}

/** The path of a field of the row that stands at `path`. */
export function below(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}

/** Whether a name says that its value is an id, as `id`, `order_id` and `orderIds` do. */
export function namesAnId(key: string): boolean {
  return isIdLike(key) || /[_-]ids?$|\p{Ll}I[dD]s?$/u.test(key);
}

/**
 * A result with only the rows that pass. `path` leads from the top of the result to a field of its rows, which are the
 * elements of the first list or map on the way, or else the result itself. `keeps` gets what a row has in that field.
 */
export function keepRows(result: Json, path: string, keeps: (field: Json[], row: Json) => boolean): Json {
  const isKept = (row: Json, rest: string) => keeps(valuesAt(row, rest), row);
  const within = (value: Json, rest: string): { left: Json; kept: number; all: number } | undefined => {
    if (Array.isArray(value) && (rest !== "" || value === result)) {
      const left = elementsOf(value).filter((row) => isKept(row, rest));
      return { left, kept: left.length, all: elementsOf(value).length };
    }
    if (!isObject(value) || rest === "") return undefined;
    const entries = Object.entries(value);
    if (rest === KEYS || rest.split(".")[0] === EVERY) {
      const left = entries.filter(([key, row]) =>
        rest === KEYS ? keeps([key], row) : isKept(row, after(key, rest) ?? ""),
      );
      return { left: Object.fromEntries(left), kept: left.length, all: entries.length };
    }
    const [key = "", inner = null] = entries.find(([name]) => after(name, rest) !== undefined) ?? [];
    const found = within(inner, after(key, rest) ?? "");
    if (!found) return undefined;
    // What stands beside the rows may be about those that were withheld, or be the record that they are a part of.
    const isBeside = ([, other]: [string, Json]) =>
      found.kept > 0 && (found.kept === found.all || typeof other !== "object");
    return { ...found, left: { ...Object.fromEntries(entries.filter(isBeside)), [key]: found.left } };
  };
  if (result === null) return null;
  return within(result, path)?.left ?? (isKept(result, path) ? result : null);
}

/** The rows of a result, as `keepRows` finds them, each with what it has in that field. */
export function rowsAlong(result: Json, path: string): { row: Json; field: Json[] }[] {
  const rows: { row: Json; field: Json[] }[] = [];
  keepRows(result, path, (field, row) => rows.push({ row, field }) > 0);
  return rows;
}
