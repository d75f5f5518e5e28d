import type { Json } from "../support/json.js";
import { elementsOf, isObject, own } from "../support/json.js";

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
