import { RE2JS } from "re2js";
import { memoize, sum } from "../support/collections.js";
import { canonical, type Json, type Scalar } from "../support/json.js";

/** Whether a value is this whole field. Text compares exactly, and a number by its value however it is written. */
export function matchesField(value: Json, field: Json): boolean {
  if (value === field) return true;
  if (typeof value === "number") return typeof field === "string" && numeralOf(field) === String(value);
  if (typeof value === "string") return typeof field === "number" && value === String(field);
  return typeof value === "object" && typeof field === "object" && canonical(value) === canonical(field);
}

const PUNCTUATION = /^[\p{P}\p{S}]$/u;
const WORDLIKE = /[^\p{P}\p{S}\s]/u;

/** Whether a value is a run of whole words in the text, once the punctuation around the run is stripped. */
export function matchesWords(value: Json, text: string): boolean {
  if (typeof value === "number") return numeralsIn(text).includes(String(value));
  if (typeof value === "object") return false;
  const run = String(value);
  if (!WORDLIKE.test(run) || !isStripped(run)) return false;
  for (let start = text.indexOf(run); start >= 0; start = text.indexOf(run, start + 1)) {
    if (wordEnds(text, start, -1) && wordEnds(text, start + run.length - 1, 1)) return true;
  }
  return false;
}

const SENTENCE_MARK = { [-1]: /^["'`<*\p{Ps}\p{Pi}]$/u, 1: /^[.,;:!?"'`>。、\p{Pe}\p{Pf}]$/u };

/** A run that keeps a sign must keep all of it: /etc is not what a request means by ./etc or ~/etc. */
function wordEnds(text: string, edge: number, step: 1 | -1): boolean {
  const strippable = PUNCTUATION.test(text.charAt(edge)) ? SENTENCE_MARK[step] : PUNCTUATION;
  let index = edge + step;
  while (strippable.test(text.charAt(index))) index += step;
  return text.charAt(index).trim() === "";
}

/** A sign that belongs to a name may stay (#general, +44…, /tmp/x); the sentence's own marks may not. */
function isStripped(run: string): boolean {
  if (/^[\s,;:!?"'`<*\p{Pi}\p{Pf}\p{Pe}]|[\s.,;:!?"'`>*\p{Pi}\p{Pf}\p{Ps}。、]$/u.test(run)) return false;
  const opened = run.search(/\p{Ps}/u);
  const closed = run.search(/\p{Pe}/u);
  if (/\p{Pe}$/u.test(run) && opened <= 0) return false;
  return opened !== 0 || closed > 0;
}

/** The words of a text, without the punctuation around them. */
export function wordsOf(text: string): string[] {
  return text.split(/\s+/).flatMap((word) => {
    const letters = [...word];
    const isLetter = (letter: string) => !PUNCTUATION.test(letter);
    const first = letters.findIndex(isLetter);
    return first < 0 ? [] : [letters.slice(first, letters.findLastIndex(isLetter) + 1).join("")];
  });
}

/** The numbers that a text names, each as `String(number)` would write it. */
export function numeralsIn(text: string): string[] {
  return text.split(/\s+/).flatMap((word) => {
    const [bare] = /\d/.test(word) ? wordsOf(word) : [];
    if (bare === undefined) return [];
    const before = word.slice(0, word.indexOf(bare));
    const readings = [bare, ...(before.endsWith(".") ? [`0.${bare}`] : [])];
    const signed = before.includes("-") ? readings.map((reading) => `-${reading}`) : [];
    return [...readings, ...signed].flatMap((reading) => numeralOf(reading) ?? []);
  });
}

/** "1,200.50" is "1200.5". A leading zero makes an identifier, not a number. */
export function numeralOf(text: string): string | undefined {
  const parts = /^(-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*))(?:\.(\d+))?$/.exec(text);
  if (!parts?.[1]) return undefined;
  const decimals = parts[2]?.slice(0, [...parts[2]].findLastIndex((digit) => digit !== "0") + 1);
  return parts[1].replaceAll(",", "") + (decimals ? `.${decimals}` : "");
}

/** The number that a value is, or that it spells in plain digits. */
export function numberOf(value: Json | undefined): number | undefined {
  const number = typeof value === "string" ? Number(numeralOf(value)) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

/** Adds up the positive amounts, rounded so that 0.1 + 0.2 does not exceed 0.3. */
export function totalOf(amounts: readonly number[]): number {
  const positive = amounts.filter((amount) => amount > 0);
  return positive.length < 2 || positive.every(Number.isInteger)
    ? sum(positive)
    : Number(sum(positive).toPrecision(15));
}

export const compilePattern = memoize((pattern: string) => RE2JS.compile(pattern));

const DOT_SEGMENT = /(^|[/\\]|%2f|%5c)(\.|%2e){2}([/\\]|%2f|%5c|$)/i;

/** `/srv/share/../private` starts with `/srv/share/`, and leads elsewhere. Only a pattern that spells `..` admits one. */
export function matchesPattern(value: Json, pattern: string): boolean {
  if (typeof value === "object") return false;
  const climbs = typeof value === "string" && DOT_SEGMENT.test(value) && !pattern.includes(String.raw`\.\.`);
  return !climbs && compilePattern(pattern).matches(String(value));
}

/** Letters and digits only, in lower case: what is left of a value when case and separators are set aside. */
export function squash(value: Scalar): string {
  return squashed(String(value));
}

// A leak is looked for by comparing every private value with every text, so the same few come up again and again.
const squashed = memoize(
  (text: string) =>
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "")
      .replaceAll("ς", "σ"),
  5000,
);
