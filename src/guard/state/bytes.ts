import { getHeapStatistics } from "node:v8";
import { LIMITS } from "../../system/files/limits.js";

const VALUE_BYTES = 16;
const CONTAINER_BYTES = 48;

/** About what a JSON value takes in memory. Its text says too little: `{}` takes thirty times its length. */
export function bytesOf(value: unknown): number {
  if (typeof value === "string") return VALUE_BYTES + value.length;
  if (typeof value !== "object" || value === null) return VALUE_BYTES;
  let bytes = CONTAINER_BYTES;
  if (Array.isArray(value)) for (const element of value) bytes += bytesOf(element);
  else for (const key in value) bytes += key.length + bytesOf(value[key as keyof object]);
  return bytes;
}

/** The most that all episodes together may hold in this process. */
export const MOST_BYTES_IN_ALL = getHeapStatistics().heap_size_limit / 6;

/** Code that walks a value recurses, and one value that overflowed its stack would fail a list of all reviews. */
export function isTooDeep(value: unknown, levels: number = LIMITS.nesting): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}
