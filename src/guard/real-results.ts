import type { Result } from "../policy/history.js";
import { cellsOf, valuesAt } from "../schema/paths.js";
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

/** A field cannot be taken out of prose, nor from where it is not expected. Such a result is withheld whole. */
export function withheldIfUnsafe(result: Result, hidden: readonly string[]): Result {
  if (result.kind !== "value") return result;
  const isUnsafe = typeof result.value === "string" || hidden.some((path) => isMisplaced(result.value, path));
  return isUnsafe ? { kind: "value", value: null } : result;
}

/** A number stays text, since an id may look like one. */
function parsedText(text: string): Json {
  const parsed = /^\s*([[{]|(null|false)\s*$)/.test(text) ? parseJson(text) : undefined;
  return parsed === undefined ? text : parsed;
}

/** Whether a redaction would miss its field, because the tool puts it elsewhere than the design says. */
export function isMisplaced(value: Json, hidden: string): boolean {
  if (hidden === "") return false;
  const rows = [value].flat(Infinity as 1);
  if (Array.isArray(value) && rows.some((row) => typeof row === "string")) return true;
  return rows.some(
    (row) =>
      typeof row === "object" &&
      valuesAt(row, hidden).length === 0 &&
      pathsIn(row).some((path) => `.${path}.`.includes(`.${hidden}.`)),
  );
}

/** Looks into JSON that is held as text, too. */
function pathsIn(value: Json, outer = ""): string[] {
  return cellsOf(value, outer).flatMap(({ path, value: cell }) => {
    const inner = typeof cell === "string" ? parsedText(cell) : cell;
    return inner === cell ? [path] : [path, ...pathsIn(inner, path)];
  });
}
