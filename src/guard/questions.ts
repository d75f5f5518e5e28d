import type { Call } from "../policy/history.js";
import { type Case, caseOf, type Opinion } from "../policy/review.js";
import { advance, type Marker, type Seat } from "./admission.js";
import { UNANSWERED } from "./desk.js";
import { opinionOf, type Tracked } from "./entries.js";
import { AGAIN } from "./journal.js";

/** A review that waits for someone outside the guard. */
export type WaitingReview = Case & {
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
export async function waitingReview(seat: Seat, { id, call }: Marker): Promise<WaitingReview | undefined> {
  const tracked = await standingOf(seat, call, { consults: false });
  if (!tracked?.isWaiting || tracked.question?.id !== id) return undefined;
  const { history, undecided } = seat.journal.state;
  const { reviewer, round, expiresAt, breaks } = tracked.question;
  const instructions = seat.desk.policy.design.reviewers.find(({ name }) => name === reviewer)?.instructions ?? "";
  const alsoWaiting = [...undecided].filter((other) => other !== tracked).map((other) => other.call);
  const key = tracked.key?.slice(tracked.key.indexOf(" ") + 1);
  return {
    id,
    episode: seat.id,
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
export async function answerReview(seat: Seat, { id, call }: Marker, opinion: Opinion): Promise<boolean> {
  const outcome = await seat.journal.step(async ({ calls }) => {
    const tracked = calls.get(call);
    if (!tracked?.isWaiting || tracked.question?.id !== id || tracked.question.expiresAt <= Date.now()) return false;
    return record(seat, tracked, opinion);
  });
  await standingOf(seat, call);
  return outcome;
}

/** A call as it stands, once a review that is overdue has refused, and an answer has been acted on. */
export async function standingOf(seat: Seat, id: string, { consults = true } = {}): Promise<Tracked | undefined> {
  let isOverdue = false;
  const tracked = await seat.journal.step(async ({ calls }) => {
    const found = calls.get(id);
    isOverdue = found?.isWaiting === true && (found.question?.expiresAt ?? 0) <= Date.now();
    return found && isOverdue && (await record(seat, found, UNANSWERED)) === AGAIN ? AGAIN : found;
  });
  // An attached call is admitted only by the process that will run it, if that is still there.
  const isDue = tracked && !tracked.verdict && !tracked.isWaiting && !tracked.isAttached && (consults || isOverdue);
  return isDue ? advance(seat, tracked) : tracked;
}

async function record({ desk, journal }: Seat, { id, question }: Tracked, given: Opinion) {
  const opinion = opinionOf(question?.reviewer ?? "", given);
  if (!(await journal.append({ type: "answered", id, opinion }))) return AGAIN;
  await desk.store
    .log("reviews", question?.id ?? "")
    .remove()
    .catch(() => {});
  return true;
}
