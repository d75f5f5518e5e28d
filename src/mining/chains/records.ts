import { numberOf } from "../../schema/matcher.js";
import { isIdLike, type Rows, rowsIn } from "../../schema/rows.js";
import { isObject, type Json, type JsonObject, own, type Scalar } from "../../support/json.js";

/**
 * How a chain reads a result. A field of a row is a path through its objects. A text is a row too: its field "" is the
 * whole of it, and any other is a value that stands in it.
 */

/** A result's rows, through any number of envelopes. `prefix` is the path to them, as sources and labels spell it. */
export function recordsIn(result: Json): Rows & { prefix: string } {
  const found = rowsIn(result);
  if (!isObject(result)) return { ...found, prefix: "" };
  const entries = Object.entries(result);
  if (found.rows[0] !== result) {
    const [key] = entries.find(([, inner]) => Array.isArray(inner) && inner.every(isObject)) ?? [];
    return { ...found, prefix: `${key}.` };
  }
  const [only, ...others] = entries.filter(([, inner]) => typeof inner === "object" && inner !== null);
  if (!only || others.length > 0) return { ...found, prefix: "" };
  const [key, content] = only;
  const inner = recordsIn(content);
  const isEnvelope = Array.isArray(content) ? entries.length === 1 : inner.prefix !== "" && !hasId(result);
  if (!isEnvelope) return { ...found, prefix: "" };
  const toResult = (rows: readonly JsonObject[]) => ({ ...result, [key]: inner.toResult(rows) });
  return { rows: inner.rows, toResult, prefix: `${key}.${inner.prefix}` };
}

const hasId = (row: JsonObject) => Object.keys(row).some(isIdLike);

/** Every field of the row that holds one plain value. */
export function fieldsOf(row: JsonObject): [field: string, value: Scalar][] {
  return Object.entries(row).flatMap(([key, value]): [string, Scalar][] => {
    if (isObject(value)) return fieldsOf(value).map(([field, inner]) => [`${key}.${field}`, inner]);
    return typeof value === "object" ? [] : [[key, value]];
  });
}

export function valueIn(row: JsonObject, field: string): Json {
  const step = stepInto(row, field);
  return step ? valueIn(step.inner, step.rest) : (own(row, field) ?? null);
}

export function withField(row: JsonObject, field: string, value: Json): JsonObject {
  const step = stepInto(row, field);
  if (step) return { ...row, [step.key]: withField(step.inner, step.rest, value) };
  const text = own(row, "");
  if (field === "" || typeof text !== "string") return { ...row, [field]: value };
  const was = own(row, field);
  const rewritten =
    was === undefined ? `${text}\n${field}: ${value}` : replaced(text, was, String(value ?? "(missing)"));
  return { ...row, "": rewritten, [field]: value };
}

/** The words after which a field stands in a text, which may hold several values of its kind. */
export function leadTo(row: JsonObject, field: string): string | undefined {
  const text = own(row, "");
  if (field === "" || typeof text !== "string") return undefined;
  const [before = ""] = replaced(text, valueIn(row, field), "\0").split("\0");
  return before.trim().split(/\s+/).slice(-LEAD_WORDS).join(" ");
}

const LEAD_WORDS = 3;

/** A key may itself hold dots. */
function stepInto(row: JsonObject, field: string): { key: string; inner: JsonObject; rest: string } | undefined {
  if (Object.hasOwn(row, field)) return undefined;
  for (const [key, inner] of Object.entries(row))
    if (isObject(inner) && field.startsWith(`${key}.`)) return { key, inner, rest: field.slice(key.length + 1) };
  return undefined;
}

function replaced(text: string, was: Json, now: string): string {
  if (typeof was !== "number") return text.replaceAll(String(was), () => now);
  return text.replace(/(?<![\w.-])\d(?:[\d,.]*\d)?(?![\w-])/g, (numeral) =>
    numberOf(numeral.replaceAll(",", "")) === was ? now : numeral,
  );
}
