import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import type { KeptKey } from "../import/found.js";
import { textsOf } from "../import/loose.js";

const TITLES: Record<KeptKey, string> = {
  "x-claude-code": "Claude Code",
  "x-crewai": "CrewAI",
  "x-autogen": "AutoGen",
};

/** What an import left on an agent or a design for this format. Undefined if it came from elsewhere. */
export function keptOn(holder: object, key: KeptKey): JsonObject | undefined {
  return key in holder ? objectOf((holder as Record<string, Json>)[key]) : undefined;
}

/** What the imported files had, and an export in the format of `written` lacks. */
export function lossesIn(design: Design, written: KeptKey): string[] {
  const holders = [{ name: "the team", on: design }, ...design.agents.map((on) => ({ name: on.name, on }))];
  const lost = holders.flatMap(({ name, on }) => {
    const keys = textsOf(keptOn(on, written)?.lost);
    return keys.length > 0 ? [`The import did not copy ${listOf(keys)} of ${name}. Add what you need again.`] : [];
  });
  const foreign = (Object.keys(TITLES) as KeptKey[]).flatMap((key) => {
    const names = holders.filter(({ on }) => key !== written && keptOn(on, key)).map(({ name }) => name);
    return names.length > 0
      ? [`The ${TITLES[key]} settings of ${listOf(names)} (${key}) have no place here, so no limit in them holds.`]
      : [];
  });
  return [...lost, ...foreign];
}
