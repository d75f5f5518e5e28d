import type { Policy } from "../policy/gate.js";
import type { Planner, Reviewer } from "../policy/review.js";
import { memoize } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import type { ReviewerSpec } from "../system/design.js";
import type { Decision } from "./entries.js";
import { createLedger, type Ledger } from "./ledger.js";
import { memoryStore } from "./state/memory.js";
import type { Store } from "./state/store.js";

export type Enforcement = {
  /** `report` logs what it would refuse, and refuses and hides nothing. */
  mode?: "enforce" | "report";
  /** Told each decision before the tool runs. If it throws or rejects, so does the call, and the tool does not run. */
  onDecision?: (decision: Decision) => unknown;
  /** The time for one review or plan, which then refuses. By default there is no limit. */
  reviewTimeoutSeconds?: number;
};

/** What the episodes of one guard share. */
export type GuardRuntime = Pick<Enforcement, "onDecision"> & {
  policy: Policy;
  isReportOnly: boolean;
  store: Store;
  system: string;
  ledger: Ledger;
  /** None for a reviewer who answers from outside, through the state. */
  reviewerNamed(name: string): Reviewer | undefined;
  plannerNamed(name: string): Planner | undefined;
  reviewTimeoutMs: number;
  /** The most that one episode holds. */
  mostBytes: number;
  onQuestion?(): void;
};

export type RuntimeOptions = Enforcement & {
  store?: Store;
  /** Keeps apart the systems that share a store. */
  system?: string;
  onQuestion?(): void;
};

export const UNANSWERED = { approved: false, reason: "Nobody answered the review in time." };
export const MOST_EPISODE_BYTES = 2 ** 25;
// Node fires a timer of over 24 days at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function runtimeOf(
  policy: Policy,
  reviewerFor: (spec: ReviewerSpec) => Reviewer | undefined,
  { mode = "enforce", onDecision, reviewTimeoutSeconds, store: given, system = "", onQuestion }: RuntimeOptions,
  plannerFor: (name: string) => Planner | undefined,
): GuardRuntime {
  if (mode !== "enforce" && mode !== "report") {
    const hint = 'Give "enforce" or "report", or leave it out to enforce.';
    throw new UserError("bad-option", `The guard has no mode ${JSON.stringify(mode)}.`, { hint });
  }
  const reviewTimeoutMs =
    reviewTimeoutSeconds === undefined ? Infinity : millisecondsOf(reviewTimeoutSeconds, "reviewTimeoutSeconds");

  async function inTime<T>(pending: Promise<T>, otherwise: T): Promise<T> {
    if (reviewTimeoutMs > LONGEST_TIMER_MS) return pending;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<T>((resolve) => {
      timer = setTimeout(resolve, reviewTimeoutMs, otherwise);
    });
    return Promise.race([pending, late]).finally(() => clearTimeout(timer));
  }

  const reviewers = new Map(policy.design.reviewers.map((spec) => [spec.name, reviewerFor(spec)]));
  const store = given ?? memoryStore(Infinity);
  return {
    ...{ policy, store, system, onDecision, onQuestion, reviewTimeoutMs },
    isReportOnly: mode === "report",
    ledger: createLedger(store, system),
    mostBytes: given ? MOST_EPISODE_BYTES : Infinity,
    reviewerNamed(name) {
      const reviewer = reviewers.get(name);
      return reviewer && ((subject) => inTime(reviewer(subject), UNANSWERED));
    },
    // A planner that fails allows nothing, which for a rule with `otherwise` means a review.
    plannerNamed: memoize((name: string): Planner | undefined => {
      const plan = plannerFor(name);
      return plan && ((question) => inTime(Promise.resolve(question).then(plan), {}).catch(() => ({})));
    }),
  };
}

export function millisecondsOf(seconds: number, option: string): number {
  if (Number.isFinite(seconds) && seconds > 0) return Math.ceil(seconds * 1000);
  throw new UserError("bad-option", `${option} must be a number above 0.`, { hint: "Give seconds, or leave it out." });
}
