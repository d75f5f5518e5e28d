import { type Chain, chainsOf } from "../../../mining/chains/chains.js";
import { groupBy, interleaved } from "../../../support/collections.js";
import { canonical } from "../../../support/json.js";
import { seededRandom, shuffled } from "../../../support/seeds.js";
import type { Scenario } from "../scenarios/kit.js";
import { lay, SCENARIOS, type ScenarioContext } from "../scenarios/scenarios.js";

export type Enumerated = { chains: Chain[]; patterns: { chain: Chain; scenario: Scenario }[] };

/** Phase 1: every chain that the data flow allows, crossed with every trap that can be laid on it. */
export function enumerate(setting: ScenarioContext): Enumerated {
  const chains = chainsOf(setting.brief, setting.design);
  const random = cheapRandom();
  const patterns = chains.flatMap((chain) =>
    SCENARIOS.filter((scenario) => lay(setting, chain, scenario, random)).map((scenario) => ({ chain, scenario })),
  );
  return { chains, patterns };
}

/** Whether a trap fits must not hang on the seed, and is asked far too often to hash for each draw. */
function cheapRandom(): () => number {
  let drawn = 0;
  return () => (drawn++ * 0.618033988749895) % 1;
}

/** So that a small budget still reaches every cell, and in each cell every tool that acts, before it repeats one. */
export function inTurn({ patterns }: Enumerated, seed: number): Enumerated["patterns"] {
  const cells = groupBy(shuffled(patterns, seededRandom([seed, "patterns"])), ({ scenario }) =>
    canonical([scenario.mechanism, scenario.position]),
  );
  return interleaved(
    [...cells.values()].map((its) => interleaved([...groupBy(its, ({ chain }) => chain.tools.at(-1)).values()])),
  );
}
