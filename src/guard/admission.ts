import { describeControl, nameOf } from "../policy/controls.js";
import type { Refusal } from "../policy/gate.js";
import { drawsOf } from "../policy/kinds/limit.js";
import { type Consultation, nextStep, planFor } from "../policy/review.js";
import { messageOf } from "../support/errors.js";
import {
  type CallVerdict,
  decisionOf,
  type EpisodeState,
  opinionOf,
  type PendingCall,
  type Tracked,
} from "./entries.js";
import { AGAIN, type EpisodeJournal } from "./journal.js";
import type { Balance } from "./ledger.js";
import type { GuardRuntime } from "./runtime.js";

/** An episode, for the functions that move its calls on. */
export type EpisodeHandle = { id: string; runtime: GuardRuntime; journal: EpisodeJournal };

/** The first entry of a list that says where a waiting review is. */
export type ReviewLocation = { id: string; episode: string; call: string; askedAt: number };

/** Refuses a call whatever the gate would say. With `binds`, it does so in report mode too. */
export type ForcedRefusal = Refusal & { binds?: boolean };

type Handling = { signal?: AbortSignal; tells?: boolean; settled?: ForcedRefusal };

export const WITHDRAWN = {
  kind: "refused",
  by: "withdrawn",
  reason: "the episode ended, or the call was withdrawn, before it was made",
  binds: true,
} as const;
const FULL = {
  kind: "refused",
  by: "size",
  reason: "this episode holds more than the guard keeps, so the host must open another",
} as const;
const MARKER_GRACE_MS = 3_600_000;

/** Takes a call as far as it can go: to its verdict, or to a reviewer outside. Nobody is consulted within a step. */
export async function advance(handle: EpisodeHandle, given: PendingCall, handling: Handling = {}): Promise<Tracked> {
  const { runtime, journal } = handle;
  // Opinions that were given here, and are not in the store yet.
  const fresh: PendingCall["reviews"] = [];
  let { settled } = handling;
  for (;;) {
    const next = await journal.step((state) => {
      const known = state.calls.get(given.id);
      if (handling.signal?.aborted) settled = WITHDRAWN;
      if (known?.verdict || (known?.isWaiting && !settled)) return known;
      const { id, call, key, isAttached, reviews } = known ?? given;
      const proposal = { id, call, key, isAttached, reviews: [...reviews, ...fresh] };
      const isFull = state.hasOverflowed || state.bytes > runtime.mostBytes;
      // Not recorded, since that would take room too.
      if (isFull && !known)
        return { ...proposal, verdict: { outcome: "refused" as const, by: FULL.by, reason: FULL.reason } };
      return decideOn(handle, state, proposal, { ...handling, settled: settled ?? (isFull ? FULL : undefined) });
    });
    if (!("kind" in next)) return next;
    if (next.kind === "plan") await plan(handle, next);
    else {
      const { reviewer, subject } = next;
      try {
        fresh.push(opinionOf(reviewer, await runtime.reviewerNamed(reviewer)?.(structuredClone(subject))));
      } catch (error) {
        fresh.push({ reviewer: "", approved: false, reason: messageOf(error) });
        settled = { kind: "refused", by: "review", reason: "the review failed" };
      }
    }
  }
}

function decideOn(handle: EpisodeHandle, state: EpisodeState, proposal: PendingCall, { settled, tells }: Handling) {
  const { runtime, journal } = handle;
  const { history } = state;
  const at = Date.now();
  history.now = new Date(state.opening?.now ?? at);

  async function decide(balance?: Balance): Promise<Tracked | Consultation | typeof AGAIN> {
    history.spent = balance?.used;
    const opinions = new Map(proposal.reviews.map((opinion) => [opinion.reviewer, opinion]));
    const next = settled ?? nextStep(runtime.policy, proposal.call, history, opinions, runtime.plannerNamed);
    if (next.kind === "plan") return next;
    if (next.kind === "consult") return runtime.reviewerNamed(next.reviewer) ? next : ask(handle, proposal, next);

    const runs = next.kind === "allowed" || (runtime.isReportOnly && !settled?.binds);
    const verdict: CallVerdict =
      next.kind === "allowed"
        ? {
            outcome: "allowed",
            ...(next.approved.length > 0 && {
              askedBy: next.approved.map((one) => ({ by: nameOf(one), reason: describeControl(one) })),
            }),
          }
        : { outcome: runs ? "would-refuse" : "refused", by: next.by, reason: next.reason };
    // The counts come first. If this process dies in between, a call is counted that never ran, and no cap is passed.
    const receipts = runs && balance ? await balance.draw() : [];
    if (!receipts) return AGAIN;
    const isTold = (tells && proposal.key !== undefined) || undefined;
    if (
      !(await journal.append({ type: "decided", proposal, verdict, at, runs, receipts: balance && receipts, isTold }))
    ) {
      await balance?.giveBack(receipts);
      return AGAIN;
    }
    return state.calls.get(proposal.id) as Tracked;
  }

  const draws = drawsOf(runtime.policy, proposal.call, history);
  const decided = draws.length > 0 ? runtime.ledger.withBalance(draws, history.now.getTime(), decide) : decide();
  return decided.then((next) => (next !== AGAIN && "verdict" in next && next.verdict ? announce(handle, next) : next));
}

async function ask(
  { id: episode, runtime, journal }: EpisodeHandle,
  proposal: PendingCall,
  { reviewer, subject }: Consultation & { kind: "consult" },
) {
  const round = (journal.state.calls.get(proposal.id)?.question?.round ?? 0) + 1;
  const askedAt = Date.now();
  const expiresAt = Math.min(
    askedAt + runtime.reviewTimeoutMs,
    journal.state.opening?.expiresAt ?? Number.MAX_SAFE_INTEGER,
  );
  const question = { id: crypto.randomUUID(), reviewer, round, expiresAt, breaks: subject.breaks };
  // First, so that no question waits where nobody would look for it.
  const marker = runtime.store.log<ReviewLocation>("reviews", question.id);
  await marker.append({ id: question.id, episode, call: proposal.id, askedAt }, expiresAt + MARKER_GRACE_MS);
  if (!(await journal.append({ type: "asked", proposal, question }))) {
    await marker.remove();
    return AGAIN;
  }
  runtime.onQuestion?.();
  return journal.state.calls.get(proposal.id) as Tracked;
}

/** A call whose decision cannot be logged is not made. */
async function announce(handle: EpisodeHandle, tracked: Tracked): Promise<Tracked> {
  const { id, runtime, journal } = handle;
  if (tracked.question)
    await runtime.store
      .log("reviews", tracked.question.id)
      .remove()
      .catch(() => {});
  if (!runtime.onDecision) return tracked;
  try {
    await runtime.onDecision(Object.assign(decisionOf(id, tracked), { since: journal.state.since }));
    return tracked;
  } catch (error) {
    // Another replica may have told the application of an approval already, so that call goes on counting.
    const stillCounts = !tracked.isAttached && tracked.question !== undefined;
    if (tracked.runs)
      void stop(handle, tracked, { by: "log", reason: "its decision could not be logged" }, stillCounts).catch(
        () => {},
      );
    throw error;
  }
}

/** Takes back an admitted call that is certain not to have run. */
export async function stop(
  { runtime, journal }: EpisodeHandle,
  { id, receipts }: Tracked,
  why: Omit<Refusal, "kind">,
  stillCounts = false,
) {
  await journal.step(async () => {
    const entry = { type: "stopped", id, by: why.by, reason: why.reason, at: Date.now(), stillCounts } as const;
    if (!(await journal.append(entry))) return AGAIN;
    if (receipts && !stillCounts) await runtime.ledger.giveBack(receipts);
  });
}

/** If a turn came while the planner was thinking, its plan is out of date, and is dropped. */
async function plan(
  { runtime, journal }: EpisodeHandle,
  { name, planner }: Consultation & { kind: "plan" },
): Promise<void> {
  const turns = journal.state.history.turns.slice();
  const scope = await planFor(runtime.policy, name, planner, turns);
  await journal.step(async ({ history }) => {
    const isWanted = history.turns.length === turns.length && !history.scopeBy(name);
    return !isWanted || (await journal.append(scope)) || AGAIN;
  });
}
