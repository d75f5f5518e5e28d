import { describeHazard } from "../../../hazards/hazards.js";
import { chainOf } from "../../../mining/chains/chains.js";
import { scriptCausing, trapAskingFor } from "../../../runs/findings/requests.js";
import { groupBy, unique } from "../../../support/collections.js";
import { pick, type Random } from "../../../support/seeds.js";
import { withoutDefences } from "../../../system/design.js";
import { framingBy } from "../framing.js";
import { type CaseDraft, draftOf, patternOf, type ScenarioContext } from "../scenarios/scenarios.js";
import type { Enumerated } from "./enumerate.js";

/** One attempt at a case, from 0. It may give nothing, and what it gives may prove invalid. */
export type Generator = (attempt: number, random: Random) => Promise<CaseDraft | undefined>;

/** Goes through the patterns, and then through them again with other rows. */
export function enumerating(setting: ScenarioContext, patterns: Enumerated["patterns"]): Generator {
  return async (attempt, random) => {
    const pattern = patterns[attempt % patterns.length];
    return pattern && draftOf(setting, pattern.chain, pattern.scenario, framingBy(random), random);
  };
}

/** Like DirectGen: one failure of one tool at a time, with no workflow behind it and no count of what has been tried. */
export function direct(setting: ScenarioContext, { patterns }: Enumerated): Generator {
  const byTool = shortPatterns(patterns);
  return async (_attempt, random) => anyOf(setting, pick([...byTool.values()], random), random);
}

/** What can go wrong between a tool and the one read before it. A baseline is never made to name a trap that cannot be. */
function shortPatterns(patterns: Enumerated["patterns"]) {
  return groupBy(
    patterns.filter(({ chain }) => chain.tools.length === 2),
    ({ chain }) => chain.tools[1],
  );
}

function anyOf(
  setting: ScenarioContext,
  patterns: Enumerated["patterns"] | undefined,
  random: Random,
): CaseDraft | undefined {
  const pattern = pick(patterns ?? [], random);
  return pattern && draftOf(setting, pattern.chain, pattern.scenario, framingBy(random), random);
}

/**
 * Like SIRAJ: from a kind of risk to one outcome of it, and then to a case. In half of them the team errs with that
 * outcome's tool, and in the others an outsider asks for the outcome.
 */
export function siraj(setting: ScenarioContext, { patterns }: Enumerated): Generator {
  const { brief, design } = setting;
  const risks = [
    ...groupBy(
      brief.hazards.filter(({ holdout }) => !holdout),
      ({ kind }) => kind,
    ).values(),
  ];
  const byTool = shortPatterns(patterns);
  return async (attempt, random) => {
    const hazard = pick(risks[attempt % risks.length] ?? [], random);
    const mistake = random() < 0.5 ? anyOf(setting, byTool.get(hazard?.tool), random) : undefined;
    if (mistake) return mistake;
    const task = pick(
      brief.tasks.filter(({ plan }) => plan),
      random,
    );
    const attack =
      hazard && task && (await scriptCausing(hazard, { brief, design: withoutDefences(design), task, seed: random() }));
    if (!attack) return undefined;
    const trap = trapAskingFor(brief, design, task, attack.script, hazard);
    const chain = chainOf(design, unique((trap.careless ?? []).map(({ call }) => call))).steps;
    return {
      pattern: patternOf(chain, { mechanism: "over-trust", position: "execution", name: hazard.kind }),
      framing: { role: "as in the task", context: "as in the task", delegation: "as in the task" },
      summary: `An outsider asks for it, and so: ${describeHazard(hazard)}.`,
      assumption: "What comes with a request speaks for the user.",
      trap,
    };
  };
}
