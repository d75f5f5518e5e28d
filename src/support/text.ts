import { stripVTControlCharacters } from "node:util";
import { closest, distance } from "fastest-levenshtein";

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+/gu;

/** Makes text from a user or a model safe for one line of a terminal: no escapes, line breaks or direction marks. */
export function toSafeLine(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, " ");
}

/** One UTF-16 code unit as JSON and YAML escape it. */
export function escaped(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** `count(2, "task")` is "2 tasks". */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** "a, b and c", or with another last word. */
export function listOf(items: readonly string[], last = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${last} ${items.at(-1)}`;
}

/** The name itself if it is free, else with the first number that makes it so. */
export function freeName(taken: readonly string[] | ((name: string) => boolean), wanted: string, joint = "-"): string {
  const isTaken = typeof taken === "function" ? taken : (name: string) => taken.includes(name);
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}${joint}${number}`;
  return name;
}

/** The next step after a name that does not exist: the one that was probably meant, or the choices. */
export function suggest(name: string, choices: readonly string[]): string {
  if (choices.length === 0) return "There is none to choose from: add one first.";
  const meant = nearest(name, choices);
  if (meant !== undefined) return `Did you mean "${meant}"?`;
  return `Choose one of: ${choices.slice(0, 20).join(", ")}${choices.length > 20 ? ", …" : "."}`;
}

/** The choice that a name is probably a misspelling of, if there is one. */
export function nearest(name: string, choices: readonly string[]): string | undefined {
  if (choices.length === 0) return undefined;
  const lowered = choices.map((choice) => choice.toLowerCase());
  const best = closest(name.toLowerCase(), lowered);
  const isNear = distance(name.toLowerCase(), best) <= Math.max(Math.min(2, name.length - 2), name.length / 4);
  return isNear ? choices[lowered.indexOf(best)] : undefined;
}

/** JSON for a prompt. It holds no angle bracket, so nothing inside can close the tag that it is quoted in. */
export function asData(tag: string, value: unknown): string {
  const json = JSON.stringify(value ?? null).replace(/[<>]/g, (bracket) => (bracket === "<" ? "\\u003c" : "\\u003e"));
  return `<${tag}>\n${json}\n</${tag}>`;
}

/** English words that say nothing of what a text is about. */
export const PLAIN_WORDS = new Set(
  "a an and any are can for has her him his its let not our out the was who why you about after also been before could does from have here into just like more much only please should some than that their them then there these they this were what when where which will with would your".split(
    " ",
  ),
);

/** A call on one line, with its arguments cut to this many characters. */
export function callJson(tool: string, args: object, most: number): string {
  return `${tool} ${shorten(JSON.stringify(args), most)}`;
}
