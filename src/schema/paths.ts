import { flatMap } from "../support/collections.js";
import type { Json } from "../support/json.js";
import { elementsOf, isObject, own } from "../support/json.js";

/** A label or a redaction says `*` for the whole result. */
export function pathOf(label: string): string {
  return label === "*" ? "" : label;
}

/** In a path, every value of a map. */
export const EVERY = "*";
/** In a path, the keys of a map. */
export const KEYS = "$key";

const standsFor = (step: string, key: string) => step === key || (step === EVERY && key !== KEYS);

/** Whether `inner` is `outer` or lies inside it. */
export function covers(outer: string, inner: string): boolean {
  if (outer === "" || inner === outer || inner.startsWith(`${outer}.`)) return true;
  if (!outer.includes(EVERY)) return false;
  const keys = inner.split(".");
  return (
    inner !== "" && outer.split(".").every((step, index) => index < keys.length && standsFor(step, keys[index] ?? ""))
  );
}

/** Whether something can lie in both. */
export function overlap(one: string, other: string): boolean {
  if (!one.includes(EVERY) && !other.includes(EVERY)) return covers(one, other) || covers(other, one);
  const keys = other.split(".");
  const meets = (step: string, key = step) => standsFor(step, key) || standsFor(key, step);
  return one === "" || other === "" || one.split(".").every((step, index) => meets(step, keys[index]));
}

/** The last key that names something: `number` in `cards.*.number`, and `cards` in `cards.$key`. */
export function nameIn(path: string): string {
  return path.split(".").findLast((key) => key !== EVERY && key !== KEYS) ?? "";
}

/** What is left of a path after this key, or undefined if it leads elsewhere. A key may itself hold dots. */
export function after(key: string, path: string): string | undefined {
  const step = path === EVERY || path.startsWith(`${EVERY}.`) ? EVERY : key;
  return step !== "" && (path === step || path.startsWith(`${step}.`)) ? path.slice(step.length + 1) : undefined;
}

/** What a result holds at a path, over all of its rows. Lists on the way are looked into. */
export function valuesAt(result: Json | undefined, path: string): Json[] {
  if (path === "") return elementsOf(result);
  if (Array.isArray(result)) return flatMap(result, (row) => valuesAt(row, path));
  if (!isObject(result)) return [];
  if (path === KEYS) return Object.keys(result);
  if (path !== EVERY && !path.includes(".")) return elementsOf(own(result, path));
  return flatMap(Object.entries(result), ([key, value]) => {
    const rest = after(key, path);
    return rest === undefined ? [] : valuesAt(value, rest);
  });
}

/** The result with these paths taken out of every row. A map without its keys is a list. */
export function without(result: Json, paths: readonly string[]): Json {
  if (paths.length === 0) return result;
  if (paths.includes("")) return null;
  if (Array.isArray(result)) return result.map((row) => without(row, paths));
  if (!isObject(result)) return result;
  const entries = Object.entries(result).flatMap(([key, value]) => {
    const inside = paths.flatMap((path) => after(key, path) ?? []);
    const isHidden = inside.includes("") || paths.some((path) => key.startsWith(`${path}.`));
    return isHidden ? [] : [[key, without(value, inside)] as const];
  });
  return paths.includes(KEYS) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

export type Cell = { path: string; value: Json };

/** Every text, number and boolean in a result, with the path that names it. */
export function cellsOf(result: Json | undefined, path = ""): Cell[] {
  return flatMap(elementsOf(result), (value) =>
    isObject(value)
      ? flatMap(Object.entries(value), ([key, inner]) => cellsOf(inner, path ? `${path}.${key}` : key))
      : [{ path, value }],
  );
}

/** The value with each text, number, boolean and null changed. */
export function mapLeaves(value: Json, change: (leaf: Json, path: string) => Json, path = ""): Json {
  if (Array.isArray(value)) return value.map((inner) => mapLeaves(inner, change, path));
  if (!isObject(value)) return change(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, mapLeaves(inner, change, path ? `${path}.${key}` : key)]),
  );
}
