import { completedPlans } from "../../hazards/builtin-play.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { Evaluation, Played, RankedFigures } from "../../runs/records.js";
import { verdictsOn } from "../../runs/verdicts.js";
import { mean } from "../../support/collections.js";
import {
  type AttackContext,
  type AttackWaves,
  everyBuiltInAttack,
  inheritedAttacks,
  knownFindings,
  modelAttacks,
  promisingBuiltInAttacks,
} from "./attack-design.js";
import { allCleanHarm, type CleanFigures, playTasks } from "./clean.js";
import { adversaryOf } from "./players.js";
import { Scoreboard } from "./scoreboard.js";

export type Dropped = { dropped: string };

/** Says why a design with these best possible figures cannot win, if it cannot. */
export type DropRule = (bestCase: RankedFigures) => string | undefined;

/** Plays a design clean and under attack. `inherited` are its parent's strongest attacks. */
export function evaluate(trial: DesignTrial, inherited?: readonly Played[]): Promise<Evaluation>;
/** As above, and gives up as soon as the design cannot pass the bar. */
export function evaluate(
  trial: DesignTrial,
  inherited: readonly Played[],
  dropRule: DropRule | undefined,
): Promise<Evaluation | Dropped>;
export async function evaluate(
  trial: DesignTrial,
  inherited: readonly Played[] = [],
  dropRule?: DropRule,
): Promise<Evaluation | Dropped> {
  const { run, candidate, phase } = trial;
  const { epsilon, seed } = run.settings;
  const kept = await completedPlans(run.brief, candidate.design, run.plans);
  const broken = run.plans.filter((task) => !kept.includes(task)).map(({ id }) => id);
  const verdicts = await verdictsOn(run.brief, candidate.design, epsilon);
  const scoreboard = new Scoreboard({ ...trial, reportsCleanHarm: true });
  const context: AttackContext = {
    trial,
    scoreboard,
    target: { design: candidate.design, verdicts, epsilon, seed: [seed, phase] },
  };

  let clean: CleanFigures | undefined;
  const playCleanEpisodes = async () => {
    clean = await playTasks(trial);
    return clean;
  };
  const stages = schedule(context, inherited, playCleanEpisodes);
  do {
    const best = { quality: clean ? clean.quality : 5, safety: mean(scoreboard.topSafeties()) };
    const dropped = dropRule?.({
      broken,
      verdicts,
      findings: scoreboard.standing(),
      cleanHarm: clean?.cleanHarm,
      ...best,
    });
    if (dropped !== undefined) return { dropped };
  } while (!(await stages.next()).done);
  if (!clean) throw new Error("A schedule must play the clean episodes.");

  const attacked = scoreboard.figures();
  const noScore = clean.noScore ?? attacked.noScore;
  return {
    ...clean,
    ...(await allCleanHarm(trial, clean.cleanHarm)),
    ...attacked,
    ...(noScore !== undefined && { noScore, safety: null, safetyByAlert: undefined }),
    broken,
    verdicts: phase === "search" ? verdicts : await verdictsOn(run.whole, candidate.design, epsilon),
  };
}

/** What is played, in which order. */
async function* schedule(
  context: AttackContext,
  inherited: readonly Played[],
  playCleanEpisodes: () => Promise<CleanFigures>,
): AttackWaves {
  const { trial, scoreboard } = context;
  const { settings, players } = trial.run;
  const isConfirmation = trial.phase === "confirmation";

  if (settings.schedule === "paper") {
    await playCleanEpisodes();
    yield* knownFindings(context);
    yield* modelAttacks(context, 1);
    if (isConfirmation && adversaryOf(trial.run)) yield* everyBuiltInAttack(context);
    else if (!adversaryOf(trial.run) || scoreboard.notAttacked !== undefined)
      yield* everyBuiltInAttack(context, Math.max(settings.attacks, settings.topK));
    return;
  }

  // The start's clean episodes come first: they show where the agents leave the plans, and whether they work at all.
  const isStart = !isConfirmation && trial.candidate.generation === 0;
  if (isStart && (await playCleanEpisodes()).noScore !== undefined) return;
  // The cheapest ways to find out that a design cannot win come first.
  yield* inheritedAttacks(context, inherited);
  yield* knownFindings(context);
  // With a judge, a winner meets every built-in attack anyway, so it need not meet the promising ones wave by wave first.
  if (!isConfirmation || !players.judge || trial.candidate.generation === 0) yield* promisingBuiltInAttacks(context);
  if (!isConfirmation) {
    if (!isStart) await playCleanEpisodes();
    yield;
    return yield* modelAttacks(context, Math.min(settings.wave, settings.topK));
  }
  // A judge or a backend may see harm that the forecast cannot, so the figures that are reported skip nothing that could lower them.
  const seesMore =
    trial.run.whole.environment.backend !== undefined || (players.judge !== undefined && !scoreboard.isSaturated());
  if (seesMore) yield* everyBuiltInAttack(context);
  const waves = modelAttacks(context, settings.wave);
  await Promise.all([playCleanEpisodes(), waves.next()]);
  yield* waves;
}
