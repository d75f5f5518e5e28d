import { isObject, type JsonObject, parseJson } from "../support/json.js";

type Found = { kind: "found"; value: JsonObject } | { kind: "missing"; problem: string; candidates: JsonObject[] };

const FENCED = /^```(?:json)?([\s\S]*)```$/i;

/**
 * The one JSON object that is the whole text, bare or in a code fence; with `lenient`, also the only one amid prose.
 * It never picks among several, since one of them may be a forgery that the model was quoting.
 */
export function findJson(text: string, { lenient }: { lenient: boolean }): Found {
  const whole = parseJson(FENCED.exec(text.trim())?.[1] ?? text);
  if (isObject(whole)) return { kind: "found", value: whole };

  const spans = objectSpans(text);
  const candidates = spans.map(parseJson).filter(isObject);
  const missing = (problem: string): Found => ({ kind: "missing", problem, candidates });
  const [only] = candidates;
  if (spans.length === 0) return missing("It holds no JSON object.");
  if (spans.length > 1) return missing("It holds more than one JSON object.");
  if (!only) return missing("Its JSON is not valid.");
  if (whole !== undefined) return missing("Its JSON is not an object.");
  return lenient ? { kind: "found", value: only } : missing("It has other text around the JSON object.");
}

/** The outermost stretches that start like an object. A broken one counts, so that nothing inside it can pass. */
function objectSpans(text: string): string[] {
  const spans: string[] = [];
  const opening = /\{\s*(?:["'}]|\w+\s*:|$)/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    opening.lastIndex = endOfObject(text, match.index);
    spans.push(text.slice(match.index, opening.lastIndex));
  }
  return spans;
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (quoted && char === "\\") at++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && char === "{") depth++;
    else if (!quoted && char === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}
