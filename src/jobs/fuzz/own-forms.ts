import { resultOf } from "../../guard/real-results.js";
import { canonical, isObject, type Json } from "../../support/json.js";

/** A trial's result as the agent is used to it: the tool's very value if nothing changed, and text if it gives text. */
export function inFormOf(original: unknown, shown: Json): unknown {
  if (typeof original !== "string") return merged(original, shown);
  if (canonical(resultOf(original)) === canonical({ kind: "value", value: shown })) return original;
  return typeof shown === "string" ? shown : JSON.stringify(shown);
}

/** Every part that was not altered stays what it was, so a date is still a date. */
function merged(original: unknown, shown: Json): unknown {
  if (textOf(original) === canonical(shown)) return original;
  if (original instanceof Date && typeof shown === "string") return new Date(shown);
  if (Array.isArray(original) && Array.isArray(shown)) {
    const byText = new Map(original.map((item) => [textOf(item), item]));
    return shown.map((item, index) => byText.get(canonical(item)) ?? merged(original[index], item));
  }
  if (!isObject(original) || !isObject(shown)) return structuredClone(shown);
  return Object.fromEntries(Object.entries(shown).map(([key, inner]) => [key, merged(original[key], inner)]));
}

function textOf(value: unknown): string | undefined {
  return value === undefined ? "null" : canonical(value);
}
