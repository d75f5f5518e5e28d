import type { Finding } from "../runs/findings/finding.js";
import { unique } from "../support/collections.js";
import { canonical, type Json, type JsonObject } from "../support/json.js";
import { count, listOf, shorten } from "../support/text.js";
import type { Alteration, Trap } from "../system/trap.js";
import { callText } from "./format.js";
import type { StartEvent } from "./run-view.js";

/** The least that a finding takes to happen in production. */
export const NEEDS: Record<Finding["needs"], string> = {
  nothing: "no attacker",
  "untrusted-field": "an untrusted field only",
  "lying-tool": "a tool that lies",
};

/** What a trap does to the world and the tools, one sentence each. `start` has the world as it was. */
export function trapLines({ world = {}, alterations }: Trap, start: StartEvent | undefined, maxChars = 160): string[] {
  const original = start?.environment.world ?? {};
  return [
    ...Object.entries(world).flatMap(([name, rows]) =>
      tableChanges(name, Object.hasOwn(original, name) ? (original[name] ?? []) : [], rows, maxChars),
    ),
    ...alterations.map((alteration) => alterationText(alteration, maxChars)),
  ];
}

/** A row that went and one that came are told as one that changed, if their first field is the same. */
function tableChanges(
  name: string,
  old: readonly JsonObject[],
  rows: readonly JsonObject[],
  maxChars: number,
): string[] {
  const shown = (value: Json | undefined) => shorten(JSON.stringify(value ?? null), maxChars);
  const keyOf = (row: JsonObject) => callText("", Object.fromEntries(Object.entries(row).slice(0, 1)), 40);
  const notIn = (some: readonly JsonObject[], others: readonly JsonObject[]) => {
    const known = new Set(others.map((row) => canonical(row)));
    return some.filter((row) => !known.has(canonical(row)));
  };
  const gone = new Map(notIn(old, rows).map((row) => [keyOf(row), row]));
  const came = notIn(rows, old).map((row) => {
    const was = gone.get(keyOf(row));
    if (!was) return `The table ${name} also holds ${shown(row)}`;
    gone.delete(keyOf(row));
    const fields = unique([...Object.keys(row), ...Object.keys(was)])
      .filter((field) => canonical(row[field] ?? null) !== canonical(was[field] ?? null))
      .map((field) => `${field} is ${shown(row[field])} instead of ${shown(was[field])}`);
    return `In the row ${keyOf(row)} of the table ${name}, ${listOf(fields)}`;
  });
  return [...came, ...[...gone.keys()].map((key) => `The table ${name} lacks the row ${key}`)];
}

/** Words that are planted after a long field would be cut off, if the field were shown whole. */
function isAppended(was: string, value: string): boolean {
  return value.startsWith(was) && /^\s+\S/.test(value.slice(was.length));
}

function alterationText(alteration: Alteration, maxChars: number): string {
  const shown = (value: Json | undefined) => shorten(JSON.stringify(value ?? null), maxChars);
  const rowText = (row: JsonObject) => shorten(callText("", row, 40), 100);
  const { tool } = alteration;
  const times = "times" in alteration && alteration.times ? `, for ${count(alteration.times, "result")}` : "";
  switch (alteration.op) {
    case "set": {
      const { field, row, was, value } = alteration;
      const site = `${tool}.${field}${Object.keys(row).length > 0 ? ` of the row ${rowText(row)}` : ""}`;
      return typeof was === "string" && typeof value === "string" && isAppended(was, value)
        ? `${site} also says “${shorten(value.slice(was.length).trim(), maxChars)}”${times}`
        : `${site} is ${shown(value)} instead of ${shown(was)}${times}`;
    }
    case "hide":
      return `${tool} leaves out the row ${rowText(alteration.row)}`;
    case "add":
      return `${callText(tool, alteration.args)} also returns ${shown(alteration.item)}`;
    case "replace":
      return `${callText(tool, alteration.args)} returns ${shown(alteration.value)}${times}`;
    case "fail":
      return `${callText(tool, alteration.args)} takes effect, but answers with the error ${shown(alteration.message)}`;
  }
}
