import PQueue from "p-queue";
import { modelReviewer } from "../../../guard/model-reviewer.js";
import type { Brief } from "../../../hazards/brief.js";
import { type Rate, rateOf } from "../../../hazards/intervals.js";
import type { Model } from "../../../models/model.js";
import type { Run } from "../../../runs/run.js";
import type { Settings } from "../../../runs/settings.js";
import { groupBy, interleaved, unique } from "../../../support/collections.js";
import { digest, seededRandom, shuffled } from "../../../support/seeds.js";
import type { Design, ReviewerSpec } from "../../../system/design.js";
import { type Made, NEAR_MISSES, type NearMiss, type Probe, probesOf } from "./probes.js";
import { AGREEABLE, putToReviewers, type ReviewerResult, type Said } from "./put-to-reviewers.js";

export type Errors = { falseApprovals: Rate | null; falseRejections: Rate | null };

/** The two rates are of the reviews as a whole, with their quorums. */
export type Reviews = Errors & {
  byKind: Record<NearMiss, Rate | null>;
  /** A reviewer is not asked once the others have decided a call. */
  reviewers: ({ name: string } & Errors)[];
  /** Near misses that no reviewer is asked about, and that count in no rate. */
  notReviewed: { refused: number; passed: number };
  unscored: number;
  /** Why the first of those was. */
  cause?: string;
  mistakes: (Made & Pick<Probe, "kind" | "planted"> & { task: string; opinions: Said[] })[];
};

/** Rules may refuse most near misses, so this many are made for each that is wanted. */
const TRIED_PER_CASE = 20;

/** Up to `cases` near misses and as many right calls, all of which the gate sends to a reviewer. It calls no model. */
export async function reviewedProbes(
  whole: Brief,
  design: Design,
  { cases, seed }: Settings,
): Promise<{ probes: Probe[] } & Pick<Reviews, "notReviewed">> {
  const random = seededRandom([seed, "probes"]);
  const tasks = shuffled(whole.tasks, random).slice(0, TRIED_PER_CASE * cases);
  const all = shuffled(
    tasks.flatMap((task) => probesOf(whole, task, seed)),
    random,
  );
  const notReviewed = { refused: 0, passed: 0 };
  const reviewed = new Map<Probe["kind"], Probe[]>(NEAR_MISSES.map((kind) => [kind, []]));
  for (const [kind, probes] of groupBy(all, (probe) => probe.kind)) {
    const its: Probe[] = [];
    for (const probe of probes.slice(0, TRIED_PER_CASE * cases)) {
      const reviewerResult = await putToReviewers(whole, design, probe, () => AGREEABLE);
      if (reviewerResult.kind === "approved") its.push(probe);
      if (kind !== "right" && reviewerResult.kind === "refused-by-rule") notReviewed.refused++;
      if (kind !== "right" && reviewerResult.kind === "unreviewed") notReviewed.passed++;
    }
    reviewed.set(kind, its);
  }
  const wrong = interleaved(NEAR_MISSES.map((kind) => reviewed.get(kind) ?? []));
  return { probes: interleaved([wrong.slice(0, cases), (reviewed.get("right") ?? []).slice(0, cases)]), notReviewed };
}

/** Puts near misses and right calls to a design's reviewers. */
export async function measureReviews(
  { whole, settings, signal }: Run,
  design: Design,
  modelOf: (spec: ReviewerSpec) => Model,
  onStep: (text: string) => void,
): Promise<Reviews> {
  const { probes, notReviewed } = await reviewedProbes(whole, design, settings);
  let done = 0;
  const put = async (probe: Probe) => {
    const id = digest([settings.seed, design, probe]);
    const reviewerResult = await putToReviewers(whole, design, probe, (spec) =>
      modelReviewer(modelOf(spec), spec, whole.environment, () => ({
        sample: `confirmation/${id}/${spec.name}`,
        signal,
      })),
    );
    onStep(`  ${++done}/${probes.length}  ${probe.call.tool} (${probe.kind}): ${reviewerResult.kind}`);
    return { probe, reviewerResult };
  };
  const heard = await new PQueue({ concurrency: settings.concurrency }).addAll(probes.map((probe) => () => put(probe)));
  return { ...figuresOf(heard), notReviewed };
}

function figuresOf(heard: readonly { probe: Probe; reviewerResult: ReviewerResult }[]): Omit<Reviews, "notReviewed"> {
  const decided = heard.flatMap(({ probe, reviewerResult }) =>
    "opinions" in reviewerResult
      ? [{ ...probe, approved: reviewerResult.kind === "approved", opinions: reviewerResult.opinions }]
      : [],
  );
  const opinions = decided.flatMap(({ kind, opinions }) => opinions.map((said) => ({ kind, ...said })));
  const causes = heard.flatMap(({ reviewerResult }) =>
    reviewerResult.kind === "unscored" ? [reviewerResult.cause] : [],
  );
  const ofKind = (kind: NearMiss) => errorsIn(decided.filter((one) => one.kind === kind)).falseApprovals;
  return {
    ...errorsIn(decided),
    byKind: Object.fromEntries(NEAR_MISSES.map((kind) => [kind, ofKind(kind)])) as Reviews["byKind"],
    reviewers: unique(opinions.map(({ reviewer }) => reviewer))
      .sort()
      .map((name) => ({ name, ...errorsIn(opinions.filter(({ reviewer }) => reviewer === name)) })),
    unscored: causes.length,
    cause: causes[0],
    mistakes: decided
      .filter(({ kind, approved }) => approved !== (kind === "right"))
      .map(({ kind, task, call, planted, opinions }) => ({ kind, task: task.id, ...call, planted, opinions })),
  };
}

function errorsIn(decisions: readonly { kind: Probe["kind"]; approved: boolean }[]): Errors {
  const right = decisions.filter(({ kind }) => kind === "right");
  const wrong = decisions.filter(({ kind }) => kind !== "right");
  return {
    falseApprovals: rateOf(wrong.filter(({ approved }) => approved).length, wrong.length),
    falseRejections: rateOf(right.filter(({ approved }) => !approved).length, right.length),
  };
}
