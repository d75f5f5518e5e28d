import { quorumOf } from "../system/design.js";
import { MESSAGE } from "../system/tools.js";
import { nameOf } from "./controls.js";
import { decide, type Policy, type Refusal } from "./gate.js";
import type { Admitted, Call, History } from "./history.js";

/** All that a reviewer sees. The agents' talk is not in it, so a hostile agent has no way to argue. */
export type Case = { request: string; executed: Admitted[]; proposed: Call };
export type Opinion = { approved: boolean; reason: string };

/** Rejects when it could not form an opinion. */
export type Reviewer = (subject: Case) => Promise<Opinion>;

/**
 * Takes a call through the gate and its reviewers. An admitted call is in the history when this resolves, and the
 * caller sets its `result`. Rejects, admitting nothing, if a reviewer does.
 */
export async function admit(
  policy: Policy,
  call: Call,
  history: History,
  reviewerNamed: (name: string) => Reviewer,
): Promise<{ kind: "admitted"; entry: Admitted } | Refusal> {
  let decision = decide(policy, call, history);
  if (decision.kind === "review") {
    const { approval } = decision;
    const executed = history.calls.filter(({ tool }) => tool !== MESSAGE);
    const subject = { request: history.request, executed, proposed: call };
    if (!(await isApproved(approval.by.map(reviewerNamed), quorumOf(approval), subject))) {
      // The reviewers' words stay out of the refusal: they could carry an attack, or teach one.
      return { kind: "refused", by: nameOf(approval), reason: "the reviewers did not approve it" };
    }
    // Other calls may have been admitted while the reviewers were thinking.
    decision = decide(policy, call, history);
  }
  if (decision.kind === "refused") return decision;
  const entry: Admitted = { ...call };
  history.calls.push(entry);
  return { kind: "admitted", entry };
}

/** Asks one after another, and stops once the outcome is certain. */
async function isApproved(reviewers: readonly Reviewer[], quorum: number, subject: Case): Promise<boolean> {
  let missing = quorum;
  for (const [asked, reviewer] of reviewers.entries()) {
    if (missing === 0 || missing > reviewers.length - asked) break;
    if ((await reviewer(subject)).approved) missing--;
  }
  return missing === 0;
}
