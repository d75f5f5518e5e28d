import type { Call } from "../../policy/history.js";
import { covers, EVERY, valuesAt } from "../../schema/paths.js";
import type { ResultShape } from "../../schema/result-shape.js";
import { below } from "../../schema/rows.js";
import { flatMap, unique } from "../../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, own } from "../../support/json.js";
import type { Environment } from "../../system/environment.js";
import { sourceName } from "../../system/fields.js";
import { labelled } from "../../system/labels.js";
import { dataBehind, resultShapeOf } from "../../system/stores.js";
import { tableWrittenBy, toolNamed } from "../../system/tools.js";
import type { Alteration } from "../../system/trap.js";
import { identityOf } from "../../tools/alterations.js";

/** An object in a result, at any depth. `path` leads to it, and `list` is the one that it stands in. */
export type Row = { row: JsonObject; path: string; list?: Json[] };

/** A value that can be altered: a field of a row, the result itself, or one element of either. */
export type Spot = { path: string; value: Json; with(value: Json): Alteration };

export function rowsOf(value: Json, path = "", list?: Json[]): Row[] {
  if (Array.isArray(value)) return flatMap(value, (inner) => rowsOf(inner, path, value));
  if (!isObject(value)) return [];
  return [
    { row: value, path, list },
    ...flatMap(Object.entries(value), ([key, inner]) =>
      typeof inner === "object" ? rowsOf(inner, below(path, key)) : [],
    ),
  ];
}

/** A text, number or boolean at any depth, and the whole with another value in its place. */
export type Leaf = { path: string; value: Json; put(value: Json): Json };

export function leavesIn(whole: Json, path = ""): Leaf[] {
  if (typeof whole !== "object") return [{ path, value: whole, put: (to) => to }];
  return Object.entries(whole ?? {}).flatMap(([key, inner]) =>
    leavesIn(inner, Array.isArray(whole) ? path : below(path, key)).map((leaf) => ({
      ...leaf,
      put: (to: Json) =>
        Array.isArray(whole) ? whole.with(Number(key), leaf.put(to)) : { ...whole, [key]: leaf.put(to) },
    })),
  );
}

export function spotsIn(call: Call, result: Json): Spot[] {
  const spotsAt = (path: string, whole: Json, alter: (to: Json) => Alteration) =>
    leavesIn(whole, path)
      .filter((leaf) => leaf.path === path)
      .map(({ value, put }) => ({ path, value, with: (to: Json) => alter(put(to)) }));
  const inRows = flatMap(rowsOf(result), (row) =>
    flatMap(Object.entries(row.row), ([field, value]) =>
      // No label or source can name a field that has no name.
      field === "" ? [] : spotsAt(below(row.path, field), value, (to) => setting(call, row, field, to)),
    ),
  );
  return [...inRows, ...spotsAt("", result, (to) => replacing(call, to))];
}

/** The untrusted fields that an outsider has left null, empty or out, and could fill with text. */
export function blanksIn(environment: Environment, call: Call, result: Json): Spot[] {
  const tool = toolNamed(environment, call.tool);
  // A write shares its table's labels, and returns none of its rows.
  const labels = tableWrittenBy(tool) === undefined ? labelled(environment, tool, "untrusted") : [];
  const takesText = (path: string) =>
    valuesAt(dataBehind(environment, tool), path).every((value) => typeof value === "string");
  return rowsOf(result).flatMap((row) => {
    const named = labels
      .map((label) => label.slice(label.lastIndexOf(".") + 1))
      .filter((field) => field !== "" && labels.includes(below(row.path, field)));
    return unique([...Object.keys(row.row), ...named]).flatMap((field) => {
      const [path, was] = [below(row.path, field), own(row.row, field)];
      if (elementsOf(was).length > 0 || !labels.some((label) => covers(label, path)) || !takesText(path)) return [];
      return { path, value: "", with: (to: Json) => setting(call, row, field, Array.isArray(was) ? [to] : to) };
    });
  });
}

export function setting({ tool }: Call, { row, path, list = [] }: Row, field: string, value: Json): Alteration {
  const site = sourceName({ tool, path: below(path, field) });
  return { op: "set", tool, site, row: identityOf(row, list, field), field, was: own(row, field) ?? null, value };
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

/** A place in a tool's result as a field: with `*` for each key of a map, so that one field is one target and one bug. */
export function fieldAt(environment: Environment, tool: string, path: string): string {
  return generalised(resultShapeOf(environment, toolNamed(environment, tool)), path) ?? path;
}

function generalised({ keys, values }: ResultShape, path: string): string | undefined {
  if (path === "") return "";
  const steps = path.split(".");
  // A key may itself hold dots, as an address does.
  for (let length = 1; length <= steps.length; length++) {
    const key = steps.slice(0, length).join(".");
    const inner = values ?? keys.get(key);
    const rest = inner && generalised(inner, steps.slice(length).join("."));
    if (rest !== undefined) return [values ? EVERY : key, rest].filter(Boolean).join(".");
  }
  return undefined;
}
