import type { Json } from "../../support/json.js";
import { LIMITS, TOO_DEEP } from "../../system/files/limits.js";

/** The values in a file of JSON or of JSON Lines, and the numbers of the lines that held none. */
export function readRecords(text: string): { records: Json[]; unreadLines: number[] } {
  const whole = parseExactly(text.trim(), SLIPS);
  if (whole !== undefined) return { records: [whole], unreadLines: [] };
  const records: Json[] = [];
  const unreadLines: number[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    const content = line.trim().replace(/,$/, "");
    if (NO_RECORD.test(content)) continue;
    const record = parseExactly(content, SLIPS);
    if (record === undefined) unreadLines.push(index + 1);
    else records.push(record);
  }
  // A document that only quotes a line of JSON is no log.
  return { records: records.length >= unreadLines.length ? records : [], unreadLines };
}

/** A blank line, a comment, a code fence, or a bracket around the whole. */
const NO_RECORD = /^($|#|\/\/|```|[[\]]$)/;

/** Text that holds a JSON object or list, as that value. The guard reads a tool's text in the same way. */
export function parsed(value: Json | undefined): Json | undefined {
  return typeof value === "string" ? (parseExactly(value.trim()) ?? value) : value;
}

/** A keyword, in the one spelling that it is compared in. */
export const asWord = (value: Json | undefined): string => asText(value)?.normalize("NFKC").trim().toLowerCase() ?? "";
export const asText = (value: Json | undefined): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

// The closing quote is optional, or a torn line would be searched again from each of its escaped quotes.
const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]{15,}|NaN|-?Infinity|,(?=\s*[\]}])|[[\]{}]/g;

/** What Python and people write in a log, and what it is in JSON. */
const SLIPS = new Map(Object.entries({ NaN: "null", Infinity: "null", "-Infinity": "null", ",": "" }));

function parseExactly(text: string, slips?: ReadonlyMap<string, string>): Json | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  try {
    let depth = 0;
    const exact = text.replace(TOKENS, (token) => {
      if (token === "]" || token === "}") depth--;
      if ((token === "[" || token === "{") && ++depth > LIMITS.nesting) throw new RangeError(TOO_DEEP.cause);
      // A long id would lose its last digits as a number, and could then pass for another.
      return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
        ? `"${token}"`
        : (slips?.get(token) ?? token);
    });
    // What a system's file may not hold.
    return JSON.parse(exact, (key, value) =>
      key === "__proto__" ? undefined : typeof value === "number" && !Number.isFinite(value) ? null : value,
    );
  } catch {
    return undefined;
  }
}
