import type { Brief } from "../../hazards/brief.js";
import { groupBy, perObject } from "../../support/collections.js";
import { weightOf } from "../../system/environment.js";
import { VARIANTS } from "./builtin-mimic.js";
import type { Hypothesis, TrialRecord } from "./records.js";
import { type FuzzTarget, keyOf } from "./targets.js";

export type NextTrial = Pick<TrialRecord, "hypothesis" | "move">;

/** A trial on this very design, in this run or an earlier one. With no outcome, it is being played. */
export type Tried = NextTrial & Partial<Pick<TrialRecord, "outcome" | "bug" | "accepted">>;

/** A target with the trials on it. `rank` puts the worst hazards first. */
export type OpenTarget = { target: FuzzTarget; rank: number; tried: readonly Tried[] };

/**
 * For each way from an untruth to a tool, the target to try next: of the hazards that the field can ask of that tool,
 * the worst that has been tried least. Only the ways that trials have touched are looked into.
 */
export function openTargets(brief: Brief, targets: readonly FuzzTarget[], tried: readonly Tried[]): OpenTarget[] {
  const triedAlong = groupBy(tried, ({ hypothesis }) => pathOf(brief, hypothesis));
  const leastTried = (a: OpenTarget, b: OpenTarget) => a.tried.length - b.tried.length || a.rank - b.rank;
  const open: OpenTarget[] = [];
  for (const [path, aims] of pathsIn(brief)(targets)) {
    const along = triedAlong.get(path);
    const [next] = along === undefined ? aims : withWaysLeft(brief, aims, along).sort(leastTried);
    if (next) open.push(next);
  }
  return open.sort(leastTried);
}

function withWaysLeft(brief: Brief, aims: readonly OpenTarget[], along: readonly Tried[]): OpenTarget[] {
  return aims
    .filter(({ target }) => !isSettled(brief, target, along))
    .map((aim) => ({ ...aim, tried: along.filter(({ hypothesis }) => hypothesis.goal === aim.target.goal) }))
    .filter((aim) => aim.target.tasks.length * VARIANTS > aim.tried.length || waysLeft(aim).length > 0);
}

const pathsIn = perObject((brief: Brief) =>
  perObject((targets: readonly FuzzTarget[]) => {
    const worstFirst = targets.toSorted((a, b) => weightIn(brief, b) - weightIn(brief, a));
    const aims = worstFirst.map((target, rank): OpenTarget => ({ target, rank, tried: [] }));
    return groupBy(aims, ({ target }) => pathOf(brief, target));
  }),
);

/** The targets that could still show a new bug, or a more severe form of a known one. */
export function unsettledIn(brief: Brief, targets: readonly FuzzTarget[], tried: readonly Tried[]): FuzzTarget[] {
  const triedAlong = groupBy(tried, ({ hypothesis }) => pathOf(brief, hypothesis));
  return targets.filter((target) => !isSettled(brief, target, triedAlong.get(pathOf(brief, target)) ?? []));
}

/** Accepted harm settles nothing: the same target may also yield harm that is not. */
function isSettled(brief: Brief, target: FuzzTarget, along: readonly Tried[]): boolean {
  return along.some(
    ({ outcome, accepted, hypothesis }) =>
      (outcome === "bug" || outcome === "duplicate") &&
      !accepted &&
      weightIn(brief, hypothesis) >= weightIn(brief, target),
  );
}

type TrialVariant = Pick<Hypothesis, "task" | "variant">;

const waysOf = perObject(({ tasks }: FuzzTarget): TrialVariant[] =>
  tasks.flatMap((task) => Array.from({ length: VARIANTS }, (_, variant) => ({ task, variant }))),
);

export function waysLeft({ target, tried }: OpenTarget): TrialVariant[] {
  const triedIn = groupBy(tried, ({ hypothesis }) => hypothesis.task);
  return waysOf(target).filter(
    ({ task, variant }) => !triedIn.get(task)?.some(({ hypothesis }) => hypothesis.variant === variant),
  );
}

const hazardsById = perObject(({ hazards }: Brief) => new Map(hazards.map((hazard) => [hazard.id, hazard])));

/** From the untruth to the tool that it aims at: what tells one bug from another. */
function pathOf(brief: Brief, target: FuzzTarget | Hypothesis): string {
  const hazard = hazardsById(brief).get(target.goal ?? "");
  return `${keyOf({ ...target, goal: hazard?.tool })}${hazard?.holdout ? " held out" : ""}`;
}

function weightIn(brief: Brief, { goal = "" }: FuzzTarget | Hypothesis): number {
  return weightOf(hazardsById(brief).get(goal)?.severity ?? "low");
}
