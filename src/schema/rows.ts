import { isObject, type Json, type JsonObject } from "../support/json.js";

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
