import { reviewersAsked } from "../../../policy/controls.js";
import type { Run } from "../../../runs/run.js";
import { UserError } from "../../../support/errors.js";
import type { Design, ReviewerSpec } from "../../../system/design.js";
import { isThin } from "../compare.js";
import { measurePlanners, type Planning, plannersOf } from "./planners.js";
import { measureReviews, type Reviews } from "./reviews.js";

export type Measurement = {
  system: string;
  /** `reviews` is null where the design asks for none, or no model plays its reviewers. */
  reviewed: { name: string; reviews: Reviews | null; planners: Planning[] }[];
  /** A rate is missing, or too many of its trials are unscored. */
  hasGaps: boolean;
};

/** Refuses a measurement that could give no figure. */
export function requireMembers(designs: Record<string, Design>, hasModel: boolean): void {
  for (const [name, design] of Object.entries(designs)) {
    const hasReviewers = reviewersAsked(design).length > 0;
    if ((hasReviewers && hasModel) || plannersOf(design, hasModel).length > 0) continue;
    if (hasReviewers || plannersOf(design, true).length > 0) {
      const hint = "Add --model PROVIDER:NAME, with the model that will review in production.";
      throw new UserError("needs-model", "Built-in reviewers know the plans, so only a model can be measured.", {
        hint,
      });
    }
    const hint = "Give --design a design with a reviewer, such as one from mama harden.";
    throw new UserError("no-reviewers", `The design "${name}" asks no reviewer and no planner.`, { hint });
  }
}

/** Measures how often each design's reviewers and planners are wrong. */
export async function measure(
  run: Run,
  designs: Record<string, Design>,
  onStep: (text: string) => void,
): Promise<Measurement> {
  const { team } = run.players;
  const modelOf = team && ((spec: ReviewerSpec) => team.reviewer(spec.model));
  const reviewed: Measurement["reviewed"] = [];
  for (const [name, design] of Object.entries(designs)) {
    onStep(`Measuring ${name}`);
    const reviews =
      modelOf && reviewersAsked(design).length > 0 ? await measureReviews(run, design, modelOf, onStep) : null;
    reviewed.push({ name, reviews, planners: await measurePlanners(run, design, modelOf, onStep) });
  }
  const { settings } = run;
  const hasGaps = reviewed.some(
    ({ reviews, planners }) =>
      (reviews
        ? !reviews.falseApprovals || isThin(reviews.unscored, scoredIn(reviews), settings)
        : planners.length === 0) || planners.some(({ unscored, scored }) => isThin(unscored, scored, settings)),
  );
  return { system: run.whole.environment.name, reviewed, hasGaps };
}

function scoredIn({ falseApprovals, falseRejections }: Reviews): number {
  return (falseApprovals?.of ?? 0) + (falseRejections?.of ?? 0);
}
