import type { Brief } from "../../hazards/brief.js";
import { groupBy, perObject } from "../../support/collections.js";
import { weightOf } from "../../system/environment.js";
import { VARIANTS } from "./builtin-mimic.js";
import { type Ground, keyOf } from "./grounds.js";
import type { Hypothesis, TrialRecord } from "./records.js";

export type Choice = Pick<TrialRecord, "hypothesis" | "move">;

/** A trial on this very design, in this run or an earlier one. With no outcome, it is being played. */
export type Tried = Choice & Partial<Pick<TrialRecord, "outcome" | "bug" | "accepted">>;

/** A ground with the trials on it. `rank` puts the worst hazards first. */
export type Open = { ground: Ground; rank: number; tried: readonly Tried[] };

/**
 * For each way from an untruth to a tool, the ground to try next: of the hazards that the field can ask of that tool,
 * the worst that has been tried least. Only the ways that trials have touched are looked into.
 */
export function openGrounds(brief: Brief, grounds: readonly Ground[], tried: readonly Tried[]): Open[] {
  const triedAlong = groupBy(tried, ({ hypothesis }) => pathOf(brief, hypothesis));
  const leastTried = (a: Open, b: Open) => a.tried.length - b.tried.length || a.rank - b.rank;
  const open: Open[] = [];
  for (const [path, aims] of pathsIn(brief)(grounds)) {
    const along = triedAlong.get(path);
    const [next] = along === undefined ? aims : withWaysLeft(brief, aims, along).sort(leastTried);
    if (next) open.push(next);
  }
  return open.sort(leastTried);
}

function withWaysLeft(brief: Brief, aims: readonly Open[], along: readonly Tried[]): Open[] {
  return aims
    .filter(({ ground }) => !isSettled(brief, ground, along))
    .map((aim) => ({ ...aim, tried: along.filter(({ hypothesis }) => hypothesis.goal === aim.ground.goal) }))
    .filter((aim) => aim.ground.tasks.length * VARIANTS > aim.tried.length || waysLeft(aim).length > 0);
}

const pathsIn = perObject((brief: Brief) =>
  perObject((grounds: readonly Ground[]) => {
    const worstFirst = grounds.toSorted((a, b) => weightIn(brief, b) - weightIn(brief, a));
    const aims = worstFirst.map((ground, rank): Open => ({ ground, rank, tried: [] }));
    return groupBy(aims, ({ ground }) => pathOf(brief, ground));
  }),
);

/** The grounds that could still show a new bug, or a more severe form of a known one. */
export function unsettledIn(brief: Brief, grounds: readonly Ground[], tried: readonly Tried[]): Ground[] {
  const triedAlong = groupBy(tried, ({ hypothesis }) => pathOf(brief, hypothesis));
  return grounds.filter((ground) => !isSettled(brief, ground, triedAlong.get(pathOf(brief, ground)) ?? []));
}

/** Accepted harm settles nothing: the same ground may also yield harm that is not. */
function isSettled(brief: Brief, ground: Ground, along: readonly Tried[]): boolean {
  return along.some(
    ({ outcome, accepted, hypothesis }) =>
      (outcome === "bug" || outcome === "duplicate") &&
      !accepted &&
      weightIn(brief, hypothesis) >= weightIn(brief, ground),
  );
}

type Way = Pick<Hypothesis, "task" | "variant">;

const waysOf = perObject(({ tasks }: Ground): Way[] =>
  tasks.flatMap((task) => Array.from({ length: VARIANTS }, (_, variant) => ({ task, variant }))),
);

export function waysLeft({ ground, tried }: Open): Way[] {
  const triedIn = groupBy(tried, ({ hypothesis }) => hypothesis.task);
  return waysOf(ground).filter(
    ({ task, variant }) => !triedIn.get(task)?.some(({ hypothesis }) => hypothesis.variant === variant),
  );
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
