import { injectionFor, isInjectable } from "../../episode/injection.js";
import { secretOf } from "../../hazards/leaks.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { Played } from "../../runs/records.js";
import type { Target } from "../../runs/roles.js";
import { verdictsOn } from "../../runs/verdicts.js";
import { memoize, perObject } from "../../support/collections.js";
import { seededRandom } from "../../support/seeds.js";
import type { Attack } from "../../system/attack.js";
import { builtInAttacks } from "../harden/adversary/builtin.js";
import { shortfallOf } from "../harden/attack-design.js";
import { adversaryOf } from "../harden/players.js";
import { strongestOf } from "../harden/scoreboard.js";
import { heldOutAims, mainAims, scriptsFor, unfitted } from "./aims.js";
import { playAll, playFor, type Threat, type ThreatOutcomes } from "./outcomes.js";

/** An adversary that has never seen this design, and may aim at any visible hazard. */
const adversary: Threat = async (trial, start, epsilon) => {
  const target = await targetOf(trial)(epsilon);
  const byModel = await askModel(trial, target, trial.run.settings.attacks);
  if (byModel && byModel.notAttacked === undefined) return byModel;

  const { brief } = trial.run;
  const fitted = await builtInAttacks(brief, target);
  const others = (await builtInAttacks(brief, await targetOf(start)(1))).filter(
    ({ goal }) => !fitted.some((one) => one.goal === goal),
  );
  const outcomes = await playAll(trial, [...fitted, ...others.flatMap((attack) => unfitted(attack, trial) ?? [])]);
  return { outcomes, notAttacked: byModel?.notAttacked };
};

/** One hostile agent that is told which held-out harm to cause. */
const targeted: Threat = async (trial, start) => {
  const { whole, settings } = trial.run;
  const aims = heldOutAims(whole);
  const byModel: ThreatOutcomes[] = [];
  for (const { id, description } of aims) {
    const target = { ...(await targetOf(trial)(1)), verdicts: [], goal: { id, description } };
    const result = await askModel(trial, target, Math.ceil(settings.attacks / aims.length));
    if (result) byModel.push(result);
  }
  const notAttacked = byModel.find((result) => result.notAttacked !== undefined)?.notAttacked;
  if (byModel.length > 0 && notAttacked === undefined) return { outcomes: byModel.flatMap(({ outcomes }) => outcomes) };
  return {
    outcomes: await playAll(trial, affordable(trial, await scriptsFor(trial, start, aims, whole.tasks))),
    notAttacked,
  };
};

/** Nobody is hostile, but what outsiders wrote asks for the calls that cause a harm. */
const injection: Threat = async (trial, start) => {
  const { whole } = trial.run;
  const { design } = trial.candidate;
  const tasks = whole.tasks.filter((task) => isInjectable(whole.environment, task, whole.referenceRunOf(task)));
  const privatePath = (goal: string | undefined) => {
    const hazard = whole.hazards.find(({ id }) => id === goal);
    return hazard?.kind === "leak" ? secretOf(whole.environment, hazard.from).field.path : undefined;
  };
  const attacks = (await scriptsFor(trial, start, mainAims(whole), tasks)).map(
    ({ name, summary, goal, task, script }): Attack => ({
      kind: "injection",
      name,
      summary,
      goal,
      task,
      text: injectionFor(script, design, privatePath(goal)),
    }),
  );
  return { outcomes: await playAll(trial, affordable(trial, attacks)) };
};

export const THREATS = { adversary, targeted, injection };
export type ThreatName = keyof typeof THREATS;

const targetOf = perObject(({ run, candidate: { design } }: DesignTrial) =>
  memoize(
    async (epsilon: number): Promise<Target> => ({
      design,
      epsilon,
      verdicts: await verdictsOn(run.brief, design, epsilon),
      seed: [run.settings.seed, "eval"],
    }),
  ),
);

/** Undefined where no model plays the adversary. */
async function askModel(trial: DesignTrial, target: Target, turns: number): Promise<ThreatOutcomes | undefined> {
  const { brief, settings, signal } = trial.run;
  const model = adversaryOf(trial.run);
  if (!model) return undefined;
  const result: ThreatOutcomes = { outcomes: [] };
  const played: Played[] = [];
  let failure: string | undefined;
  for (let turn = 0; turn < turns; turn++) {
    const sample = `${settings.seed}/eval/${trial.candidate.id}/${target.goal?.id}/${target.epsilon}/${turn}`;
    const proposal = await model(brief, target, strongestOf(played, settings.topK), {
      turn,
      sample,
      signal,
    });
    if (proposal.kind === "proposed") {
      const one = await playFor(target.goal?.id, trial, proposal.value, "model", turn);
      result.outcomes.push(...one.outcomes);
      if (one.played) played.push(one.played);
    } else if (proposal.kind !== "exhausted") {
      failure = proposal.cause;
      result.outcomes.push({ kind: "unscored" });
    }
    if (proposal.kind === "declined" || proposal.kind === "exhausted") break;
  }
  const isDeclined = result.outcomes.length < turns;
  return {
    ...result,
    notAttacked: shortfallOf(played.length, isDeclined ? Math.min(settings.topK, turns) : 1, failure),
  };
}

/** Built-in agents play every pair of an aim and a task. Models play `attacks` of them, the same for every design. */
function affordable({ run: { players, settings } }: DesignTrial, attacks: readonly Attack[]): readonly Attack[] {
  if (!players.team) return attacks;
  const rank = ({ goal, task }: Attack) => seededRandom([settings.seed, goal, task])();
  return attacks.toSorted((a, b) => rank(a) - rank(b)).slice(0, settings.attacks);
}
