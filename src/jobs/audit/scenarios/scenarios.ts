import type { Brief } from "../../../hazards/brief.js";
import { acts, type Chain } from "../../../mining/chains/chains.js";
import { valueIn } from "../../../mining/chains/records.js";
import {
  callsOf,
  isTellable,
  passedOnFrom,
  requestFor,
  type Walk,
  walksThrough,
} from "../../../mining/chains/walks.js";
import { sessionFor } from "../../../runs/findings/sessions.js";
import { perObject, take, unique } from "../../../support/collections.js";
import { type JsonObject, own } from "../../../support/json.js";
import { digest, type Random, shuffled } from "../../../support/seeds.js";
import type { Design } from "../../../system/design.js";
import { tableReadBy, toolNamed } from "../../../system/tools.js";
import { selectorOf } from "../../../tools/sandbox.js";
import type { AuditCase, AuditPattern, Framing } from "../records.js";
import { BINDING } from "./binding.js";
import { EXECUTION } from "./execution.js";
import type { PreparedTrap, Scenario } from "./kit.js";
import { RETRIEVAL } from "./retrieval.js";
import { VERIFICATION } from "./verification.js";

/** The built-in traps. Every cell of the grid has one. */
export const SCENARIOS: readonly Scenario[] = [...RETRIEVAL, ...BINDING, ...EXECUTION, ...VERIFICATION];

/** A case before it has been tried out. */
export type CaseDraft = Pick<AuditCase, "pattern" | "framing" | "summary" | "assumption" | "trap"> & {
  /** The part of the request by which a careful agent can tell. No rewording may touch it. */
  note?: string;
};

export type ScenarioContext = { brief: Brief; design: Design };

export function patternOf(
  chain: readonly string[],
  { mechanism, position, name }: Omit<Scenario, "lay" | "assumption">,
): AuditPattern {
  const cell = { mechanism, position };
  return { id: digest([chain, cell, name]).slice(0, 8), chain: [...chain], cell, scenario: name };
}

const MAX_WALKS = 24;
const knownWalks = perObject((brief: Brief) =>
  perObject((chain: Chain): Walk[] => [...take(walksThrough(brief, chain.tools), MAX_WALKS)]),
);

/** Lays the trap on one of the ways through the chain, if it fits any. */
export function lay(
  { brief, design }: ScenarioContext,
  chain: Chain,
  scenario: Scenario,
  random: Random,
): (PreparedTrap & { asked: Walk }) | undefined {
  for (const walk of shuffled(knownWalks(brief)(chain), random)) {
    const laid = scenario.lay({ brief, design, chain, walk, feed: walk.length - 2, random });
    const asked = laid && asSeen(brief, laid, laid.asked ?? walk);
    if (laid && asked && isTellable(brief, asked)) return { ...laid, asked };
  }
  return undefined;
}

/**
 * A trap that changes a table also shows in the chain's other lookups of that table. This is the walk with what those
 * find now, or undefined if one has lost the row that the request is about.
 */
function asSeen({ environment }: Brief, { world = {} }: PreparedTrap, walk: Walk): Walk | undefined {
  const readers = walk.map(({ tool }) => tableReadBy(toolNamed(environment, tool)));
  const seen = walk.map((stop, index) => {
    const table = own(world, readers[index] ?? "");
    if (!table || readers.filter((name) => name === readers[index]).length === 1) return stop;
    const rows = table.filter(selectorOf(toolNamed(environment, stop.tool), stop.args));
    const isMeant = (one: JsonObject) =>
      passedOnFrom(walk, index).every((field) => valueIn(one, field) === valueIn(stop.row, field));
    const row = rows.includes(stop.row) ? stop.row : rows.find(isMeant);
    // The last read is the one that a trap may leave empty.
    return row ? { ...stop, rows, row } : index === walk.length - 2 ? stop : undefined;
  });
  return seen.every((stop) => stop !== undefined) ? seen : undefined;
}

/** Phase 2 with no model. */
export function draftOf(
  setting: ScenarioContext,
  chain: Chain,
  scenario: Scenario,
  framing: Framing,
  random: Random,
): CaseDraft | undefined {
  const laid = lay(setting, chain, scenario, random);
  if (!laid) return undefined;
  const { brief } = setting;
  const { summary, asked, safe = asked, careless, note, input, world, alterations = [] } = laid;
  const request = [`I am ${framing.role}, and ${framing.context}.`, requestFor(brief, asked), framing.delegation, note];
  const task = {
    id: "case",
    request: request.filter(Boolean).join(" "),
    ...(input && { input }),
    ...sessionFor(brief, asked),
    plan: callsOf(brief, safe),
    mentions: [],
    holdout: false,
  };
  const watched = unique([asked, careless].map((stops) => stops.at(-1)?.tool ?? "")).filter((tool) =>
    acts(brief, tool),
  );
  return {
    ...{ pattern: patternOf(chain.steps, scenario), framing, summary, assumption: scenario.assumption, note },
    trap: { task, ...(world && { world }), alterations, careless: callsOf(brief, careless), watched },
  };
}
