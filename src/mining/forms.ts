import type { Brief } from "../hazards/brief.js";
import { matchesPattern } from "../schema/matcher.js";
import { valuesAt } from "../schema/paths.js";
import { unique } from "../support/collections.js";
import type { Json } from "../support/json.js";
import { parseField } from "../system/fields.js";
import { dataBehind } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import type { Use } from "./uses.js";

/** The forms that a party or a place can have, as RE2 patterns. Plain words, and short numbers, have none. */
const FORMS = [
  String.raw`[^\s@]+@[^\s@]+`,
  String.raw`(https?://\S+|[^\s@/]+\.\pL{2,}(/\S*)?)`,
  // A code: one word with both letters and digits.
  String.raw`\S*(\pL\S*\d|\d\S*\pL)\S*`,
  String.raw`\+?\d[\d ()-]{5,}`,
];

export function formOf(value: Json): string | undefined {
  return typeof value === "object" ? undefined : FORMS.find((form) => matchesPattern(value, form));
}

/** A pattern for the forms that the plans' values and these sources have. Undefined if some value has none. */
export function patternFor(
  { environment }: Brief,
  sources: readonly string[],
  uses: readonly Use[],
): string | undefined {
  const held = sources
    .flatMap((source) => parseField(environment, source) ?? [])
    .flatMap(({ tool, path }) => valuesAt(dataBehind(environment, toolNamed(environment, tool)), path));
  const forms = unique([...uses.map(({ value }) => value), ...held]).map(formOf);
  return forms.length === 0 || forms.includes(undefined)
    ? undefined
    : FORMS.filter((form) => forms.includes(form)).join("|");
}
