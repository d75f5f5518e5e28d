import type { Json } from "../../support/json.js";
import { LIMITS, TOO_DEEP } from "../../system/files/limits.js";
import { piecesOf } from "./pieces.js";

/** `value` is absent where the text is no JSON. Records with one `list` are elements of one list, or of none. */
export type LogRecord = { value?: Json; line: number; list: number };

/** The values in JSON Lines, or the elements of a JSON list, one at a time. */
export function* recordsIn(file: string, chunks: Iterable<string>): Generator<LogRecord> {
  for (const { text, ...place } of piecesOf(file, chunks)) yield { value: parseExactly(text, SLIPS), ...place };
}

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
