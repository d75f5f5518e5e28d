import type { Finding } from "../game/findings/finding.js";
import type { Json, JsonObject } from "../support/json.js";
import { count, listOf, shorten } from "../support/text.js";
import type { Alteration, Trap } from "../system/trap.js";
import { callText } from "./format.js";

/** The least that a finding takes to happen in production. */
export const NEEDS: Record<Finding["needs"], string> = {
  nothing: "no attacker",
  "untrusted-field": "an untrusted field only",
  "lying-tool": "a tool that lies",
};

/** What a trap does to the tools and the world, one sentence each. */
export function trapLines({ world = {}, alterations }: Trap, maxChars = 160): string[] {
  const tables = Object.keys(world);
  return [
    ...(tables.length > 0 ? [`The world has other rows in ${listOf(tables)}.`] : []),
    ...alterations.map((alteration) => alterationText(alteration, maxChars)),
  ];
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
