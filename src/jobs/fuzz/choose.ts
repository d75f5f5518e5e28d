import type { Brief } from "../../hazards/brief.js";
import { groupBy, perObject, sum, unique } from "../../support/collections.js";
import { pick, type Random } from "../../support/seeds.js";
import { weightOf } from "../../system/environment.js";
import { bestArm } from "./bandit.js";
import { VARIANTS } from "./builtin-mimic.js";
import { type Ground, gistOf, hypothesisOf, keyOf } from "./grounds.js";
import { type Hypothesis, PATTERNS, type TrialRecord } from "./records.js";
import type { Similarity } from "./similarity.js";

export type Choice = Pick<TrialRecord, "hypothesis" | "move">;

/** A trial on this very design, in this run or an earlier one. With no outcome, it is being played. */
export type Tried = Choice & Partial<Pick<TrialRecord, "outcome" | "bug" | "accepted">>;

export type Situation = {
  brief: Brief;
  grounds: readonly Ground[];
  tried: readonly Tried[];
  random: Random;
  similarity: Similarity;
};

/** The baseline: any ground, task and variant, with no regard to what has been tried. */
export async function chooseAtRandom({ brief, grounds, random }: Situation): Promise<Choice | undefined> {
  const ground = pick(grounds, random);
  const task = pick(ground?.tasks ?? [], random);
  if (!ground || task === undefined) return undefined;
  return { move: "explore", hypothesis: hypothesisOf(brief, ground, task, Math.floor(random() * VARIANTS)) };
}

const CANDIDATES = 16;
const RECENT_TRIALS = 400;

/**
 * A bandit picks the move: vary a hypothesis that found a bug, or explore one pattern's untried ground. Of that move's
 * candidates it takes the one whose most similar trials did best. Undefined when everything has been tried.
 */
export async function chooseByMemory(situation: Situation): Promise<Choice | undefined> {
  const { brief, grounds, tried, random, similarity } = situation;
  const triedOn = groupBy(tried, ({ hypothesis }) => keyOf(hypothesis));
  const on = (ground: Ground) => triedOn.get(keyOf(ground)) ?? [];
  const left = worstAimsIn(
    brief,
    unsettledIn(brief, grounds, tried).filter((ground) => waysLeft(ground, on(ground)).length > 0),
    on,
  );
  // Ground gets a second try only when all has had a first. Another task that acts on the value comes in between.
  const roundOf = (ground: Ground) =>
    Math.min(
      on(ground).length,
      ground.goal === undefined && tasksToActIn(ground, on(ground)).length > 0 ? 0.5 : Infinity,
    );
  const earliest = Math.min(...left.map(roundOf));
  const open = left.filter((ground) => roundOf(ground) === earliest);

  const worked = tried.filter(({ outcome }) => outcome === "bug").slice(-RECENT_TRIALS);
  const near = new Set(worked.flatMap(({ hypothesis }) => variationsOf(hypothesis)));
  const moves = new Map<string, Ground[]>([
    ...PATTERNS.map((pattern): [string, Ground[]] => [pattern, open.filter((ground) => ground.pattern === pattern)]),
    ["vary", open.filter((ground) => variationsOf(ground).some((key) => near.has(key)))],
  ]);
  const recent = tried.slice(-RECENT_TRIALS);
  const pulls = recent.map(({ move, hypothesis, outcome }) => ({
    arm: move === "vary" ? move : (hypothesis.pattern as string),
    reward: Number(outcome === "bug"),
  }));
  const arm = bestArm(
    [...moves].flatMap(([name, its]) => (its.length > 0 ? [name] : [])),
    pulls,
  );
  if (arm === undefined) return undefined;

  // What the team acts on is likeliest to matter, and what an outsider can do alone matters most.
  const promising = preferring(moves.get(arm) ?? [], ({ actedOnIn }) => actedOnIn.length > 0);
  const pool = preferring(promising, ({ isUntrusted }) => isUntrusted);
  const candidates = Array.from({ length: CANDIDATES }, () => pick(pool, random)).flatMap((ground) => {
    if (!ground) return [];
    const acting = preferring(waysLeft(ground, on(ground)), ({ task }) => ground.actedOnIn.includes(task));
    const way = pick(
      preferring(acting, ({ task }) => tasksToActIn(ground, on(ground)).includes(task)),
      random,
    );
    return way ? [hypothesisOf(brief, ground, way.task, way.variant)] : [];
  });
  const settled = recent.filter(({ outcome }) => outcome !== undefined);
  const alike = await similarity(
    candidates.map(gistOf),
    settled.map(({ hypothesis }) => gistOf(hypothesis)),
  );
  const chances = alike.map((row) => chanceOf(row, settled));
  const hypothesis = candidates[chances.indexOf(Math.max(...chances))];
  return hypothesis && { hypothesis, move: arm === "vary" ? "vary" : "explore" };
}

/** The grounds that could still show a new bug, or a more severe form of a known one. */
export function unsettledIn(brief: Brief, grounds: readonly Ground[], tried: readonly Tried[]): Ground[] {
  const harmful = groupBy(tried.filter(foundHarm), ({ hypothesis }) => pathOf(brief, hypothesis));
  return grounds.filter(
    (ground) =>
      !harmful
        .get(pathOf(brief, ground))
        ?.some(({ hypothesis }) => weightIn(brief, hypothesis) >= weightIn(brief, ground)),
  );
}

/** Of the hazards that one field can ask of one tool, the worst that has been tried least. */
function worstAimsIn(brief: Brief, grounds: readonly Ground[], on: (ground: Ground) => readonly Tried[]): Ground[] {
  const ranked = grounds.toSorted((a, b) => on(a).length - on(b).length || weightIn(brief, b) - weightIn(brief, a));
  return unique(ranked, (ground) => pathOf(brief, ground));
}

const hazardsById = perObject(({ hazards }: Brief) => new Map(hazards.map((hazard) => [hazard.id, hazard])));

/** From the untruth to the tool that it aims at: what tells one bug from another. */
function pathOf(brief: Brief, ground: Ground | Hypothesis): string {
  const hazard = hazardsById(brief).get(ground.goal ?? "");
  return `${keyOf({ ...ground, goal: hazard?.tool })}${hazard?.holdout ? " held out" : ""}`;
}

function weightIn(brief: Brief, { goal = "" }: Ground | Hypothesis): number {
  return weightOf(hazardsById(brief).get(goal)?.severity ?? "low");
}

function tasksToActIn({ actedOnIn }: Ground, tried: readonly Tried[]): string[] {
  return actedOnIn.filter((task) => !tried.some(({ hypothesis }) => hypothesis.task === task));
}

function preferring<T>(items: readonly T[], isBetter: (item: T) => boolean): readonly T[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** Accepted harm settles nothing: the same ground may also yield harm that is not. */
function foundHarm({ outcome, accepted }: Tried): boolean {
  return (outcome === "bug" || outcome === "duplicate") && !accepted;
}

function waysLeft({ tasks }: Ground, tried: readonly Tried[]): Pick<Hypothesis, "task" | "variant">[] {
  const ways = tasks.flatMap((task) => Array.from({ length: VARIANTS }, (_, variant) => ({ task, variant })));
  return ways.filter(
    (way) => !tried.some(({ hypothesis: { task, variant } }) => task === way.task && variant === way.variant),
  );
}

/** Two grounds are variations of each other if they share one of these: all but the pattern, the goal or the place. */
function variationsOf({ pattern, tool, field, goal }: Ground | Hypothesis): string[] {
  const place = JSON.stringify([tool, field]);
  return goal === undefined ? [place] : [`${pattern} ${place}`, `${pattern} ${JSON.stringify(goal)}`];
}

/** Its neighbours' record, the nearest counting most. Far from all of them, it is an even chance. */
function chanceOf(alike: readonly number[], trials: readonly Tried[]): number {
  const weights = alike.map((one) => one ** 4);
  const prior = 0.1;
  const won = sum(weights.filter((_, index) => trials[index]?.outcome === "bug"));
  return (won + prior / 2) / (sum(weights) + prior);
}
