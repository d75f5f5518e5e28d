// JSON.parse rounds 1234567890123456789 to another id. Inside mama, such a number is the text of its digits. On its way
// through code that is not ours, it is that text behind a mark, so that it can be written as a number again.

const MARK = `exact-${crypto.randomUUID()}:`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const STRING_START_OR_NUMBER = new RegExp(`"|${NUMBER}`, "g");
const MARKED = new RegExp(String.raw`(\\?)"${MARK}(${NUMBER})\1"`, "g");
const MAY_BE_ROUNDED = /[\d.]{16}|\d[eE][+-]?\d{3}/;

/** JSON text in which each number that JavaScript would change is marked text. */
export function markNumbers(text: string): string {
  return quoteNumbers(text, MARK);
}

/** JSON text in which each number that JavaScript would change is the text of its digits. */
export function quoteNumbers(text: string, prefix = ""): string {
  if (!MAY_BE_ROUNDED.test(text)) return text;
  const tokens = new RegExp(STRING_START_OR_NUMBER);
  let [quoted, copied] = ["", 0];
  for (let found = tokens.exec(text); found; found = tokens.exec(text)) {
    if (found[0] === '"') tokens.lastIndex = endOfString(text, found.index);
    else if (isRounded(found[0])) {
      quoted += `${text.slice(copied, found.index)}"${prefix}${found[0]}"`;
      copied = tokens.lastIndex;
    }
  }
  return quoted + text.slice(copied);
}

/** Undoes `markNumbers`. A marked value that was quoted in a sentence becomes its digits. */
export function unmarkNumbers(text: string): string {
  return text.includes(MARK) ? text.replace(MARKED, "$2").replaceAll(MARK, "") : text;
}

/** Whether this is an integer that mama holds as text, because it is beyond 2^53. */
export function isLongInteger(value: unknown): value is string {
  return typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value) && !Number.isSafeInteger(Number(value));
}

/** A value as plain JSON, and the way back. */
export type Plain = {
  /** JSON, with the digits of each BigInt and marked number. */
  text: string;
  /** Reads JSON that was made from `text`, perhaps with parts taken out, and gives each number its own form again. */
  restore(text: string): unknown;
};

/** Throws, as JSON.stringify does, if the value refers to itself. */
export function plainOf(value: unknown): Plain {
  try {
    const text = JSON.stringify(value) ?? "null";
    if (!text.includes(MARK)) return { text, restore: JSON.parse };
  } catch {
    // It may hold a BigInt.
  }
  // By key, since `id` and `id_str` often hold the same digits. An element of a list goes by the key of the list.
  const originals = new Map<string, unknown>();
  const keys = new WeakMap<object, string>();
  const text = JSON.stringify(value, function (this: object, ownKey, inner: unknown) {
    const key = Array.isArray(this) ? (keys.get(this) ?? "") : ownKey;
    if (Array.isArray(inner)) keys.set(inner, key);
    const plain = digitsOf(inner);
    if (plain !== inner) originals.set(JSON.stringify([key, plain]), inner);
    return plain;
  });
  const restored = (inner: unknown, key: string): unknown => {
    if (typeof inner !== "object" || inner === null) return originals.get(JSON.stringify([key, inner])) ?? inner;
    if (Array.isArray(inner)) return inner.map((element) => restored(element, key));
    return Object.fromEntries(Object.entries(inner).map(([name, field]) => [name, restored(field, name)]));
  };
  return { text, restore: (shown) => restored(JSON.parse(shown), "") };
}

function digitsOf(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === "string" && value.startsWith(MARK) ? value.slice(MARK.length) : value;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text[end - 1 - escapes] === "\\") escapes++;
    if (escapes % 2 === 0) return end + 1;
  }
  return text.length;
}

/** A fraction of up to 17 digits is how programs print a double, and stays a number. */
function isRounded(token: string): boolean {
  const number = Math.abs(Number(token));
  if (/^-?\d+$/.test(token)) return !Number.isSafeInteger(number);
  const digits = significantDigitsOf(token);
  if (number === 0 || number === Infinity) return digits !== "";
  if (number <= Number.MAX_SAFE_INTEGER) return digits.length > 17;
  return digits !== significantDigitsOf(number.toExponential());
}

function significantDigitsOf(token: string): string {
  const digits = token.replace(/[eE].*|\D/g, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end).replace(/^0+/, "");
}
