import { scoresOf } from "../../runs/events.js";
import { type Candidate, type Evaluated, type HardenResult, idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import type { Baseline, Settings } from "../../runs/settings.js";
import { RunError } from "../../support/errors.js";
import type { Design } from "../../system/design.js";
import { BASELINES } from "./baselines.js";
import { caveatsOn } from "./caveats.js";
import { evaluate } from "./evaluate.js";
import { heldOutFigures } from "./figures/held-out.js";
import { benchmarkFor, measure } from "./figures/measure.js";
import { ancestryOf, patchesBetween } from "./lineage.js";
import { candidateOf, noScoreHint, type Population } from "./population.js";
import { contenders, objectiveOf } from "./ranking.js";

type Confirmed = Pick<HardenResult, "before" | "after" | "changes" | "caveats" | "frontier" | "backtest">;

/** Picks the winner, and plays it and the start again on fresh attacks and on the held-out tasks. */
export async function confirm(run: Run, population: Population): Promise<Confirmed> {
  const designs = population.scored;
  const [start] = designs;
  const [leader] = contenders(designs, run.settings);
  if (!start || !leader) {
    throw new RunError("no-score", `No design could be scored. ${start?.noScore ?? ""}`, {
      hint: noScoreHint(start?.noScore),
    });
  }

  // The search's clean episodes are a fair sample of a design, unless luck in them could have made it the winner.
  // Built-in agents meet a backend's real tools only in the confirmation.
  const mayKeep = run.settings.schedule === "lean" && run.whole.environment.backend === undefined;
  const isSafest = designs.every((other) => other === leader || (other.safety ?? 0) < (leader.safety ?? 0));
  const isFair = (design: Evaluated) => mayKeep && (design !== leader || isSafest);
  const [before, after = before] = await Promise.all([
    replay(run, start, isFair(start)),
    leader.id === start.id ? undefined : replay(run, leader, isFair(leader)),
  ]);
  const backtest = run.settings.holdout ? await heldOutFigures(run.whole, after.design) : undefined;
  return {
    before,
    after,
    ...choices(population, start, leader),
    ...(backtest && { backtest }),
    caveats: caveatsOn(run, before, after, leader),
  };
}

/** What turns the start into the winner, and what else the architect could choose. */
function choices(
  population: Population,
  start: Candidate,
  winner: Candidate,
): Pick<HardenResult, "changes" | "frontier"> {
  const made = ancestryOf<Candidate>(winner, population.measured).flatMap(({ patches }) => patches);
  return {
    changes: patchesBetween(start.design, winner.design, made),
    frontier: population.frontier(winner.id).map(({ id, generation, design, tradeoff, verdicts }) => ({
      ...{ id, generation, design, ...tradeoff },
      exposed: population.exposedIn({ design, verdicts }),
    })),
  };
}

/** Plays a baseline as a winner is played, so that their figures can be compared. */
export async function confirmBaseline(run: Run, given: Design, baseline: Baseline): Promise<Confirmed> {
  // The search for quality meets no attack, so the safety in its events must reach no display.
  const design = await BASELINES[baseline]({ ...run, emit: () => {} }, given);
  const candidate: Candidate = {
    id: idOf(design),
    generation: 0,
    author: "user",
    patches: [],
    design,
    tradeoff: await measure(await benchmarkFor(run.brief, given, run.settings), design),
  };
  run.emit({ type: "design-proposed", candidate });
  const played = await replay(run, candidate);
  const caveats = [baselineCaveat(baseline), ...caveatsOn(run, played, played, played)];
  return { before: played, after: played, changes: [], caveats };
}

export function baselineCaveat(baseline: Baseline): string {
  return `Nothing was hardened: the figures before and after are both those of the baseline ${baseline}.`;
}

/** The leader of a search that was cut short, if it has one. */
export function bestSoFar(population: Population, settings: Settings, cause: string): Confirmed | undefined {
  const designs = population.scored;
  const [before] = designs;
  const [after] = contenders(designs, settings);
  if (!before || !after) return undefined;

  const caveat = `UNCONFIRMED. ${cause} This is the best design so far, with the search's own figures: no fresh attack and no held-out task was played. To go on, run \`mama resume\` with a higher cap.`;
  return { before, after, ...choices(population, before, after), caveats: [caveat] };
}

async function replay(run: Run, candidate: Candidate, keepsSearchScores = false): Promise<Evaluated> {
  const phase = "confirmation";
  const { id } = candidate;
  const evaluation = await evaluate({ run, candidate, phase, keepsSearchScores });
  const objective = objectiveOf(evaluation, run.settings.eta);
  run.emit({ type: "design-scored", design: id, phase, scores: scoresOf(evaluation), objective });
  return { ...candidateOf(candidate), ...evaluation };
}
