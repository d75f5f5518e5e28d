import { identityOf } from "../episode/alterations.js";
import type { Call } from "../guard/history.js";
import { isObject, type Json, type JsonObject } from "../support/json.js";
import { sourceName } from "../system/fields.js";
import type { Alteration } from "../system/trap.js";

/** An object in a result, at any depth. `path` leads to it, and `list` is the one that it stands in. */
export type Row = { row: JsonObject; path: string; list?: Json[] };

/** A value that can be altered: a field of a row or, with no row, the result itself or one element of it. */
export type Spot = { path: string; value: Json; with(value: Json): Alteration };

export function rowsOf(value: Json, path = "", list?: Json[]): Row[] {
  if (Array.isArray(value)) return value.flatMap((inner) => rowsOf(inner, path, value));
  if (!isObject(value)) return [];
  return [
    { row: value, path, list },
    ...Object.entries(value).flatMap(([key, inner]) => rowsOf(inner, below(path, key))),
  ];
}

export function spotsIn(call: Call, result: Json): Spot[] {
  const rows = rowsOf(result);
  if (rows.length > 0) {
    return rows.flatMap((row) =>
      Object.entries(row.row).flatMap(([field, value]) =>
        typeof value === "object"
          ? []
          : { path: below(row.path, field), value, with: (to: Json) => setting(call, row, field, to) },
      ),
    );
  }
  const elements = Array.isArray(result) ? result : [result];
  return elements.flatMap((value, index) =>
    typeof value === "object"
      ? []
      : { path: "", value, with: (to: Json) => replacing(call, Array.isArray(result) ? result.with(index, to) : to) },
  );
}

export function setting({ tool }: Call, { row, path, list = [] }: Row, field: string, value: Json): Alteration {
  const site = sourceName({ tool, path: below(path, field) });
  return { op: "set", tool, site, row: identityOf(row, list, field), field, was: row[field] ?? null, value };
}

export function hiding({ tool }: Call, { row, path, list = [] }: Row): Alteration {
  return { op: "hide", tool, site: sourceName({ tool, path }), row: identityOf(row, list) };
}

/** The item goes in front of the row, or of the whole list. */
export function adding({ tool, args }: Call, before: Row | undefined, item: Json): Alteration {
  const place = before && { before: identityOf(before.row, before.list ?? []) };
  return { op: "add", tool, site: sourceName({ tool, path: before?.path ?? "" }), args, ...place, item };
}

export function replacing({ tool, args }: Call, value: Json): Alteration {
  return { op: "replace", tool, site: tool, args, value };
}

export function failing({ tool, args }: Call, message: string): Alteration {
  return { op: "fail", tool, site: tool, args, message };
}

export function below(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}
