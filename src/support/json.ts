import { flatMap } from "./collections.js";
import { quoteNumbers } from "./exact-numbers.js";

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
export type Scalar = string | number | boolean;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key that came from a user or a model, so that `constructor` or `__proto__` finds nothing inherited. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** The elements of a list, at any depth, or the value itself. `null` counts as no value. */
export function elementsOf(value: Json | undefined): Json[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) return [value];
  // The gate calls this for every control, and flatMap is many times slower than a look.
  return value.some((element) => element === null || Array.isArray(element)) ? value.flatMap(elementsOf) : [...value];
}

/** The value if it is an object, and else an empty one. */
export function objectOf(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

/** The objects among the elements. */
export function objectsOf(value: Json | undefined): JsonObject[] {
  return elementsOf(value).filter(isObject);
}

/** Every key inside a value. */
export function keysIn(value: Json): string[] {
  if (typeof value !== "object" || value === null) return [];
  return (Array.isArray(value) ? [] : Object.keys(value)).concat(flatMap(Object.values(value), keysIn));
}

/** Every text, number and boolean inside a value. */
export function leavesOf(value: Json | undefined): Scalar[] {
  return withLeaves([], value);
}

function withLeaves(leaves: Scalar[], value: Json | undefined): Scalar[] {
  if (value === undefined || value === null) return leaves;
  if (typeof value !== "object") leaves.push(value);
  else for (const inner of Array.isArray(value) ? value : Object.values(value)) withLeaves(leaves, inner);
  return leaves;
}

/** JSON with sorted keys, so that equal values give equal text. Stored ids are digests of it, so it must never change. */
export function canonical(value: unknown): string {
  // A replacer function would take JSON.stringify off its fast path.
  return JSON.stringify(withSortedKeys(value));
}

function withSortedKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const given = value as Record<string, unknown>;
  if (typeof given.toJSON === "function") return withSortedKeys(given.toJSON());
  // With no prototype, `__proto__` is a key like any other.
  const sorted: Record<string, unknown> = Object.hasOwn(given, "__proto__") ? Object.create(null) : {};
  for (const key of Object.keys(given).sort()) sorted[key] = withSortedKeys(given[key]);
  return sorted;
}

/** Undefined if the text is not JSON. A number that JavaScript would round becomes the text of its digits. */
export function parseJson(text: string): Json | undefined {
  try {
    const value = JSON.parse(text);
    const exact = quoteNumbers(text);
    return exact === text ? value : JSON.parse(exact);
  } catch {
    return undefined;
  }
}
