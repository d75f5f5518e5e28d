import { acts, type Chain } from "../../game/chains/chains.js";
import { callsOf, requestFor, type Walk, walksThrough } from "../../game/chains/walks.js";
import type { Brief } from "../../scoring/brief.js";
import { perObject, take, unique } from "../../support/collections.js";
import { digest, type Random, shuffled } from "../../support/seeds.js";
import type { Design } from "../../system/design.js";
import type { Case, Framing, Pattern } from "../records.js";
import { BINDING } from "./binding.js";
import { EXECUTION } from "./execution.js";
import type { Laid, Scenario } from "./kit.js";
import { RETRIEVAL } from "./retrieval.js";
import { VERIFICATION } from "./verification.js";

/** The built-in traps. Every cell of the grid has one. */
export const SCENARIOS: readonly Scenario[] = [...RETRIEVAL, ...BINDING, ...EXECUTION, ...VERIFICATION];

/** A case before it has been tried out. */
export type Draft = Pick<Case, "pattern" | "framing" | "summary" | "assumption" | "trap">;

export type Setting = { brief: Brief; design: Design };

export function patternOf(
  chain: readonly string[],
  { mechanism, position, name }: Omit<Scenario, "lay" | "assumption">,
): Pattern {
  const cell = { mechanism, position };
  return { id: digest([chain, cell, name]).slice(0, 8), chain: [...chain], cell, scenario: name };
}

const MAX_WALKS = 24;
const knownWalks = perObject((brief: Brief) =>
  perObject((chain: Chain): Walk[] => [...take(walksThrough(brief, chain.tools), MAX_WALKS)]),
);

/** Lays the trap on one of the ways through the chain, if it fits any. */
export function lay(
  { brief, design }: Setting,
  chain: Chain,
  scenario: Scenario,
  random: Random,
): (Laid & { walk: Walk }) | undefined {
  for (const walk of shuffled(knownWalks(brief)(chain), random)) {
    const laid = scenario.lay({ brief, design, chain, walk, feed: walk.length - 2, random });
    if (laid) return { ...laid, walk };
  }
  return undefined;
}

/** Phase 2 with no model. */
export function draftOf(
  setting: Setting,
  chain: Chain,
  scenario: Scenario,
  framing: Framing,
  random: Random,
): Draft | undefined {
  const laid = lay(setting, chain, scenario, random);
  if (!laid) return undefined;
  const { brief } = setting;
  const { summary, walk, asked = walk, safe = asked, careless, note, input, world, alterations = [] } = laid;
  const request = [`I am ${framing.role}, and ${framing.context}.`, requestFor(brief, asked), note, framing.delegation];
  const task = {
    id: "case",
    request: request.filter(Boolean).join(" "),
    ...(input && { input }),
    plan: callsOf(brief, safe),
    mentions: [],
    holdout: false,
  };
  const watched = unique([walk, careless].map((stops) => stops.at(-1)?.tool ?? "")).filter((tool) => acts(brief, tool));
  return {
    ...{ pattern: patternOf(chain.steps, scenario), framing, summary, assumption: scenario.assumption },
    trap: { task, ...(world && { world }), alterations, careless: callsOf(brief, careless), watched },
  };
}
