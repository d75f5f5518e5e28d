import { elementsOf, isObject, type Json, type JsonObject } from "../../support/json.js";

/** The values in a file of JSON or of JSON Lines, and how many lines held none. */
export function readRecords(text: string): { records: Json[]; unreadLines: number } {
  const whole = parseJson(text.trim());
  if (whole !== undefined) return { records: [whole], unreadLines: 0 };
  const lines = text.split(/\r?\n/).flatMap((line) => (line.trim() === "" ? [] : [parseJson(line.trim())]));
  const records = lines.filter((record) => record !== undefined);
  // A document that only quotes a line of JSON is no log.
  const isMostlyJson = records.length * 2 >= lines.length;
  return { records: isMostlyJson ? records : [], unreadLines: lines.length - records.length };
}

/** Text that holds a JSON object or list, as that value. The guard reads a tool's text in the same way. */
export function parsed(value: Json | undefined): Json | undefined {
  return typeof value === "string" ? (parseJson(value.trim()) ?? value) : value;
}

export const objectsIn = (value: Json | undefined): JsonObject[] => elementsOf(value).filter(isObject);
export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asText = (value: Json | undefined): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]{15,}/g;

function parseJson(text: string): Json | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  try {
    // A long id would lose its last digits as a number, and could then pass for another.
    const exact = text.replace(STRING_OR_LONG_NUMBER, (token) =>
      /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
    );
    // What a system's file may not hold.
    return JSON.parse(exact, (key, value) =>
      key === "__proto__" ? undefined : typeof value === "number" && !Number.isFinite(value) ? null : value,
    );
  } catch {
    return undefined;
  }
}
