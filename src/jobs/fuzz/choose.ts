import type { Brief } from "../../hazards/brief.js";
import { memoize, perObject, sum } from "../../support/collections.js";
import { pick, type Random } from "../../support/seeds.js";
import { bestArm } from "./bandit.js";
import { VARIANTS } from "./builtin-mimic.js";
import { type NextTrial, type OpenTarget, openTargets, type Tried, waysLeft } from "./open-targets.js";
import { type Hypothesis, PATTERNS } from "./records.js";
import type { Similarity } from "./similarity.js";
import { type FuzzTarget, gistOf, hypothesisOf } from "./targets.js";

export type Situation = {
  brief: Brief;
  targets: readonly FuzzTarget[];
  tried: readonly Tried[];
  random: Random;
  similarity: Similarity;
};

/** The baseline: any target, task and variant, with no regard to what has been tried. */
export async function chooseAtRandom({ brief, targets, random }: Situation): Promise<NextTrial | undefined> {
  const target = pick(targets, random);
  const task = pick(target?.tasks ?? [], random);
  if (!target || task === undefined) return undefined;
  return { move: "explore", hypothesis: hypothesisOf(brief, target, task, Math.floor(random() * VARIANTS)) };
}

const CANDIDATES = 16;
const RECENT_TRIALS = 400;

/**
 * A bandit picks the move: vary a hypothesis that found a bug, or try a pattern on a target that it has not been tried on. Of that move's
 * candidates it takes the one whose most similar trials did best. Undefined when everything has been tried.
 */
export async function chooseByMemory(situation: Situation): Promise<NextTrial | undefined> {
  const { brief, targets, tried, random, similarity } = situation;
  const left = openTargets(brief, targets, tried);
  // A target gets a second try only when all have had a first. Another task that acts on the value comes in between.
  const roundOf = (one: OpenTarget) =>
    one.tried.length > 0 && one.target.goal === undefined && tasksToActIn(one).size > 0 ? 0.5 : one.tried.length;
  const earliest = left.reduce((least, one) => Math.min(least, roundOf(one)), Infinity);
  const open = left.filter((one) => roundOf(one) === earliest);

  const worked = tried.filter(({ outcome }) => outcome === "bug").slice(-RECENT_TRIALS);
  const near = new Set(worked.flatMap(({ hypothesis }) => variationsOf(hypothesis)));
  const moves = new Map<string, OpenTarget[]>([
    ...PATTERNS.map((pattern): [string, OpenTarget[]] => [
      pattern,
      open.filter(({ target }) => target.pattern === pattern),
    ]),
    ["vary", open.filter(({ target }) => variationsOf(target).some((key) => near.has(key)))],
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
  const promising = preferring(moves.get(arm) ?? [], ({ target }) => target.actedOnIn.length > 0);
  const pool = preferring(promising, ({ target }) => target.isUntrusted);
  const waysFor = memoize(bestWays);
  const candidates = Array.from({ length: CANDIDATES }, () => pick(pool, random)).flatMap((one) => {
    const way = one && pick(waysFor(one), random);
    return way ? [hypothesisOf(brief, one.target, way.task, way.variant)] : [];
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

function tasksToActIn({ target, tried }: OpenTarget): Set<string> {
  const played = new Set(tried.map(({ hypothesis }) => hypothesis.task));
  return new Set(target.actedOnIn.filter((task) => !played.has(task)));
}

/** The ways left in which the team acts on the value, and of those the ones in a task not yet played. */
function bestWays(one: OpenTarget): readonly Pick<Hypothesis, "task" | "variant">[] {
  const [acting, fresh] = [new Set(one.target.actedOnIn), tasksToActIn(one)];
  return preferring(
    preferring(waysLeft(one), ({ task }) => acting.has(task)),
    ({ task }) => fresh.has(task),
  );
}

function preferring<T>(items: readonly T[], isBetter: (item: T) => boolean): readonly T[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** Two targets are variations of each other if they share one of these: all but the pattern, the goal or the place. */
const variationsOf = perObject(({ pattern, tool, field, goal }: FuzzTarget | Hypothesis): string[] => {
  const place = JSON.stringify([tool, field]);
  return goal === undefined ? [place] : [`${pattern} ${place}`, `${pattern} ${JSON.stringify(goal)}`];
});

/** Its neighbours' record, the nearest counting most. Far from all of them, it is an even chance. */
function chanceOf(alike: readonly number[], trials: readonly Tried[]): number {
  const weights = alike.map((one) => one ** 4);
  const prior = 0.1;
  const won = sum(weights.filter((_, index) => trials[index]?.outcome === "bug"));
  return (won + prior / 2) / (sum(weights) + prior);
}
