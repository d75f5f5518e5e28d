import { worstFirst } from "../../../../../hazards/hazards.js";
import type { Hazard } from "../../../../../hazards/kinds/all.js";
import type { VerdictLine } from "../../../../../runs/events.js";
import type { Verdict } from "../../../../../runs/verdicts.js";
import { unique } from "../../../../../support/collections.js";

/** Worst first. A hazard is unchecked while its design has not been played, and a held-out one until confirmation. */
export const HAZARD_STATUSES = ["open", "unknown", "unchecked", "guarded", "blocked"] as const;
export type HazardStatus = Verdict["verdict"] | "unchecked";

export type HazardRow = {
  hazard: Hazard;
  before: HazardStatus;
  after: HazardStatus;
  agentsNeeded?: number | null;
  /** The proof, the witness or what is missing. Only a run's result holds these. */
  evidence?: Verdict;
};

type Verdicts = readonly (Verdict | VerdictLine)[];

/** Every hazard of the environment, the most severe first. */
export function hazardRows(hazards: readonly Hazard[], before: Verdicts, after: Verdicts): HazardRow[] {
  const byId = (verdicts: Verdicts) => new Map(verdicts.map((one) => ["hazard" in one ? one.hazard.id : one.id, one]));
  const [old, current] = [byId(before), byId(after)];
  return worstFirst(hazards).map((hazard) => {
    const verdict = current.get(hazard.id);
    return {
      hazard,
      before: old.get(hazard.id)?.verdict ?? "unchecked",
      after: verdict?.verdict ?? "unchecked",
      agentsNeeded: verdict?.agentsNeeded,
      evidence: verdict && "hazard" in verdict ? verdict : undefined,
    };
  });
}

export function withStatus(rows: readonly HazardRow[], ...states: HazardStatus[]): HazardRow[] {
  return states.flatMap((state) => rows.filter(({ after }) => after === state));
}

/** Those that nothing is known to stop. */
export function exposed(rows: readonly HazardRow[]): HazardRow[] {
  return withStatus(rows, "open", "unknown", "unchecked");
}

export function gotWorse({ before, after }: HazardRow): boolean {
  return (
    (before === "blocked" || before === "guarded") && HAZARD_STATUSES.indexOf(after) < HAZARD_STATUSES.indexOf(before)
  );
}

export function tagsOf({ holdout, accepted }: Hazard): string[] {
  return [...(holdout ? ["held out"] : []), ...(accepted === undefined ? [] : ["accepted"])];
}

const UNRECORDED = [
  "the request is trusted",
  "labels are right",
  "limits are per episode",
  "reviewers fail independently",
];

/** What the proofs of these hazards assume. Before a run has recorded that, all that any proof can assume. */
export function assumptionsOf(rows: readonly HazardRow[]): string[] {
  const proved = withStatus(rows, "blocked", "guarded");
  return unique(proved.flatMap(({ evidence }) => (evidence && "assumes" in evidence ? evidence.assumes : UNRECORDED)));
}
