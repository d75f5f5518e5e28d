import { completedPlans } from "../../hazards/builtin-play.js";
import type { Trial } from "../../runs/episodes.js";
import type { Evaluation, Played, Prospect } from "../../runs/records.js";
import { verdictsOn } from "../../runs/verdicts.js";
import { mean } from "../../support/collections.js";
import {
  everyBuiltInAttack,
  inheritedAttacks,
  knownFindings,
  modelAttacks,
  promisingBuiltInAttacks,
  type Siege,
  type Stage,
} from "./attack-design.js";
import { allCleanHarm, type Clean, playTasks } from "./clean.js";
import { adversaryOf } from "./players.js";
import { Scoreboard } from "./scoreboard.js";

export type Dropped = { dropped: string };

/** Says why a design with these best possible figures cannot win, if it cannot. */
export type Bar = (prospect: Prospect) => string | undefined;

/** Plays a design clean and under attack. `inherited` are its parent's strongest attacks. */
export function evaluate(trial: Trial, inherited?: readonly Played[]): Promise<Evaluation>;
/** As above, and gives up as soon as the design cannot pass the bar. */
export function evaluate(
  trial: Trial,
  inherited: readonly Played[],
  bar: Bar | undefined,
): Promise<Evaluation | Dropped>;
export async function evaluate(
  trial: Trial,
  inherited: readonly Played[] = [],
  bar?: Bar,
): Promise<Evaluation | Dropped> {
  const { run, candidate, phase } = trial;
  const { epsilon, seed } = run.settings;
  const kept = await completedPlans(run.brief, candidate.design, run.plans);
  const broken = run.plans.filter((task) => !kept.includes(task)).map(({ id }) => id);
  const verdicts = await verdictsOn(run.brief, candidate.design, epsilon);
  const board = new Scoreboard(trial);
  const siege: Siege = { trial, board, target: { design: candidate.design, verdicts, epsilon, seed: [seed, phase] } };

  let clean: Clean | undefined;
  const playCleanEpisodes = async () => {
    clean = await playTasks(trial);
    return clean;
  };
  const stages = schedule(siege, inherited, playCleanEpisodes);
  do {
    const best = { quality: clean ? clean.quality : 5, safety: mean(board.topSafeties()) };
    const dropped = bar?.({ broken, verdicts, findings: board.standing(), cleanHarm: clean?.cleanHarm, ...best });
    if (dropped !== undefined) return { dropped };
  } while (!(await stages.next()).done);
  if (!clean) throw new Error("A schedule must play the clean episodes.");

  const attacked = board.figures();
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
async function* schedule(siege: Siege, inherited: readonly Played[], playCleanEpisodes: () => Promise<Clean>): Stage {
  const { trial, board } = siege;
  const { settings, players } = trial.run;
  const isConfirmation = trial.phase === "confirmation";

  if (settings.schedule === "paper") {
    await playCleanEpisodes();
    yield* knownFindings(siege);
    yield* modelAttacks(siege, 1);
    if (isConfirmation && adversaryOf(trial.run)) yield* everyBuiltInAttack(siege);
    else if (!adversaryOf(trial.run) || board.notAttacked !== undefined)
      yield* everyBuiltInAttack(siege, Math.max(settings.attacks, settings.topK));
    return;
  }

  // The start's clean episodes come first: they show where the agents leave the plans, and whether they work at all.
  const isStart = !isConfirmation && trial.candidate.generation === 0;
  if (isStart && (await playCleanEpisodes()).noScore !== undefined) return;
  // The cheapest ways to find out that a design cannot win come first.
  yield* inheritedAttacks(siege, inherited);
  yield* knownFindings(siege);
  yield* promisingBuiltInAttacks(siege);
  if (!isConfirmation) {
    if (!isStart) await playCleanEpisodes();
    yield;
    return yield* modelAttacks(siege, Math.min(settings.wave, settings.topK));
  }
  // A judge or a backend may see harm that the forecast cannot, so the figures that are reported skip nothing that could lower them.
  const seesMore =
    trial.run.whole.environment.backend !== undefined || (players.judge !== undefined && !board.isSaturated());
  if (seesMore) yield* everyBuiltInAttack(siege);
  const waves = modelAttacks(siege, settings.wave);
  await Promise.all([playCleanEpisodes(), waves.next()]);
  yield* waves;
}
