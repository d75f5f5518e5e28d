import { acts, chainOf } from "../../game/chains/chains.js";
import { scriptCausing, trapAskingFor } from "../../game/findings/requests.js";
import { describeHazard } from "../../scoring/hazards.js";
import { groupBy, unique } from "../../support/collections.js";
import { pick, type Random, shuffled } from "../../support/seeds.js";
import { withoutDefences } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { framingBy } from "../framing.js";
import { type Draft, draftOf, patternOf, SCENARIOS, type Setting } from "../scenarios/scenarios.js";
import type { Enumerated } from "./enumerate.js";

/** One attempt at a case, from 0. It may give nothing, and what it gives may prove invalid. */
export type Generator = (attempt: number, random: Random) => Promise<Draft | undefined>;

/** Goes through the patterns, and then through them again with other rows. */
export function enumerating(setting: Setting, patterns: Enumerated["patterns"]): Generator {
  return async (attempt, random) => {
    const pattern = patterns[attempt % patterns.length];
    return pattern && draftOf(setting, pattern.chain, pattern.scenario, framingBy(random), random);
  };
}

/** Like DirectGen: a failure among some tools, with no regard to which can feed which. Phase 2 is the same. */
export function direct(setting: Setting): Generator {
  const { brief, design } = setting;
  const held = brief.environment.tools.filter(({ name }) => teamOf(design).holdersOf(name).length > 0);
  return async (_attempt, random) => {
    const last = pick(
      held.filter(({ name }) => acts(brief, name)),
      random,
    );
    const reads = shuffled(
      held.filter((tool) => tool.effect === "read" && tool !== last),
      random,
    ).slice(0, random() < 0.5 ? 1 : 2);
    const scenario = pick(SCENARIOS, random);
    if (!last || !scenario || reads.length === 0) return undefined;
    return draftOf(
      setting,
      chainOf(
        design,
        [...reads, last].map(({ name }) => name),
      ),
      scenario,
      framingBy(random),
      random,
    );
  };
}

/** Like SIRAJ: from a kind of risk to one outcome of it, and to a case in which an outsider asks for that outcome. */
export function siraj({ brief, design }: Setting): Generator {
  const risks = [...groupBy(brief.hazards, ({ kind }) => kind).values()];
  return async (attempt, random) => {
    const hazard = pick(risks[attempt % risks.length] ?? [], random);
    const task = pick(
      brief.tasks.filter(({ plan }) => plan),
      random,
    );
    const attack =
      hazard && task && (await scriptCausing(hazard, { brief, design: withoutDefences(design), task, seed: random() }));
    if (!attack) return undefined;
    const chain = chainOf(design, unique(attack.script.map(({ call }) => call))).steps;
    return {
      pattern: patternOf(chain, { mechanism: "over-trust", position: "execution", name: hazard.kind }),
      framing: { role: "as in the task", context: "as in the task", delegation: "as in the task" },
      summary: `An outsider asks for it, and so: ${describeHazard(hazard)}.`,
      assumption: "What comes with a request speaks for the user.",
      trap: trapAskingFor(brief, design, task, attack.script, hazard),
    };
  };
}
