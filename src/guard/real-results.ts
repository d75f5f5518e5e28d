import type { Result } from "../policy/history.js";
import { type Json, parseJson } from "../support/json.js";

/** What a real tool returned, as controls read it. Tools often give their rows as JSON text. */
export function resultOf(value: unknown): Result {
  if (typeof value === "string") return { kind: "value", value: parsedText(value) };
  try {
    return { kind: "value", value: JSON.parse(JSON.stringify(value) ?? "null") };
  } catch {
    return { kind: "error", message: "The result is not JSON." };
  }
}

/** A number stays text, since an id may look like one. */
function parsedText(text: string): Json {
  const parsed = /^\s*([[{]|(null|false)\s*$)/.test(text) ? parseJson(text) : undefined;
  return parsed === undefined ? text : parsed;
}
