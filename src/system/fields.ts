import { elementsOf, isObject, type Json, own } from "../support/json.js";
import { type HasTools, toolsOf } from "./tools.js";

export const REQUEST = "request";

/** As a source: the `default` that the schema gives the argument. A tool of this name wins. */
export const DEFAULT = "default";

export function isDefaultSource(environment: HasTools, source: string): boolean {
  return source === DEFAULT && !toolsOf(environment).has(DEFAULT);
}

/** A field of what a tool returns. The empty path is the whole result. */
export type Field = { tool: string; path: string };

/** Reads `tool.field`. A tool's name may itself hold dots, so the longest name that fits wins. */
export function parseField(environment: HasTools, source: string): Field | undefined {
  const tools = toolsOf(environment);
  for (let end = source.length; end > 0; end = source.lastIndexOf(".", end - 1)) {
    const tool = source.slice(0, end);
    if (tools.has(tool)) return { tool, path: pathOf(source.slice(end + 1)) };
  }
  return undefined;
}

export function sourceName({ tool, path }: Field): string {
  return path ? `${tool}.${path}` : tool;
}

/** A label or a redaction says `*` for the whole result. */
export function pathOf(label: string): string {
  return label === "*" ? "" : label;
}

/** Whether `inner` is `outer` or lies inside it. */
export function covers(outer: string, inner: string): boolean {
  return outer === "" || inner === outer || inner.startsWith(`${outer}.`);
}

export function overlap(one: string, other: string): boolean {
  return covers(one, other) || covers(other, one);
}

/** What a result holds at a path, over all of its rows. Lists on the way are looked into. */
export function valuesAt(result: Json | undefined, path: string): Json[] {
  if (path === "") return elementsOf(result);
  if (Array.isArray(result)) return result.flatMap((row) => valuesAt(row, path));
  if (!isObject(result)) return [];
  if (!path.includes(".")) return elementsOf(own(result, path));
  // A key may itself hold dots.
  return Object.entries(result).flatMap(([key, value]) =>
    key !== "" && covers(key, path) ? valuesAt(value, path.slice(key.length + 1)) : [],
  );
}

/** The result with these paths taken out of every row. */
export function without(result: Json, paths: readonly string[]): Json {
  if (paths.length === 0) return result;
  if (paths.includes("")) return null;
  if (Array.isArray(result)) return result.map((row) => without(row, paths));
  if (!isObject(result)) return result;
  return Object.fromEntries(
    Object.entries(result)
      .filter(([key]) => !paths.some((path) => covers(path, key)))
      .map(([key, value]) => {
        const inside = paths.filter((path) => path.startsWith(`${key}.`)).map((path) => path.slice(key.length + 1));
        return [key, without(value, inside)];
      }),
  );
}

/** Every text, number and boolean in a result, with the path that names it. */
export function cellsOf(result: Json | undefined, path = ""): { path: string; value: Json }[] {
  return elementsOf(result).flatMap((value) =>
    isObject(value)
      ? Object.entries(value).flatMap(([key, inner]) => cellsOf(inner, path ? `${path}.${key}` : key))
      : [{ path, value }],
  );
}
