import type { Call } from "../policy/history.js";
import { caseOf, type Opinion, type ReviewCase } from "../policy/review.js";
import { advance, type EpisodeHandle, type ReviewLocation } from "./admission.js";
import { opinionOf, type Tracked } from "./entries.js";
import { AGAIN } from "./journal.js";
import { UNANSWERED } from "./runtime.js";

/** A review that waits for someone outside the guard. */
export type WaitingReview = ReviewCase & {
  id: string;
  episode: string;
  call: string;
  key?: string;
  reviewer: string;
  instructions: string;
  round: number;
  expiresAt: number;
  /** The episode's other calls that wait for a review, so that the same one is not approved twice. */
  alsoWaiting: Call[];
};

/** The review as it stands now, if it still waits. */
export async function waitingReview(
  handle: EpisodeHandle,
  { id, call }: ReviewLocation,
): Promise<WaitingReview | undefined> {
  const tracked = await standingOf(handle, call, { consults: false });
  if (!tracked?.isWaiting || tracked.question?.id !== id) return undefined;
  const { history, undecided } = handle.journal.state;
  const { reviewer, round, expiresAt, breaks } = tracked.question;
  const instructions = handle.runtime.policy.design.reviewers.find(({ name }) => name === reviewer)?.instructions ?? "";
  const alsoWaiting = [...undecided].filter((other) => other !== tracked).map((other) => other.call);
  const key = tracked.key?.slice(tracked.key.indexOf(" ") + 1);
  return {
    id,
    episode: handle.id,
    call,
    key,
    reviewer,
    instructions,
    round,
    expiresAt,
    ...caseOf(tracked.call, history, breaks),
    alsoWaiting,
  };
}

/** Whether that review was still waiting. */
export async function answerReview(
  handle: EpisodeHandle,
  { id, call }: ReviewLocation,
  opinion: Opinion,
): Promise<boolean> {
  const outcome = await handle.journal.step(async ({ calls }) => {
    const tracked = calls.get(call);
    if (!tracked?.isWaiting || tracked.question?.id !== id || tracked.question.expiresAt <= Date.now()) return false;
    return record(handle, tracked, opinion);
  });
  await standingOf(handle, call);
  return outcome;
}

/** A call as it stands, once a review that is overdue has refused, and an answer has been acted on. */
export async function standingOf(
  handle: EpisodeHandle,
  id: string,
  { consults = true } = {},
): Promise<Tracked | undefined> {
  let isOverdue = false;
  const tracked = await handle.journal.step(async ({ calls }) => {
    const found = calls.get(id);
    isOverdue = found?.isWaiting === true && (found.question?.expiresAt ?? 0) <= Date.now();
    return found && isOverdue && (await record(handle, found, UNANSWERED)) === AGAIN ? AGAIN : found;
  });
  // An attached call is admitted only by the process that will run it, if that is still there.
  const isDue = tracked && !tracked.verdict && !tracked.isWaiting && !tracked.isAttached && (consults || isOverdue);
  return isDue ? advance(handle, tracked) : tracked;
}

async function record({ runtime, journal }: EpisodeHandle, { id, question }: Tracked, given: Opinion) {
  const opinion = opinionOf(question?.reviewer ?? "", given);
  if (!(await journal.append({ type: "answered", id, opinion }))) return AGAIN;
  await runtime.store
    .log("reviews", question?.id ?? "")
    .remove()
    .catch(() => {});
  return true;
}
