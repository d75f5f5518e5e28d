import type { Refusal } from "../policy/gate.js";
import type { Call } from "../policy/history.js";
import { UserError } from "../support/errors.js";
import { canonical } from "../support/json.js";
import { digest } from "../support/seeds.js";
import { advance, type EpisodeHandle } from "./admission.js";
import type { Tracked } from "./entries.js";
import { AGAIN } from "./journal.js";
import { standingOf } from "./questions.js";

/** `call` is the call's id. */
export type CallStatus = { call: string } & (
  | { outcome: "allowed" | "review" }
  | { outcome: "refused"; by: string; reason: string }
);

export type Proposing = {
  /** The call's id, if the application has one that it never uses again. To propose it again is to ask how it stands. */
  id?: string;
  /**
   * For a framework that runs a step again when it resumes. The same call with the same key is the one that waits,
   * until its outcome has been told. An approval is told once, so it never runs two calls.
   */
  key?: string;
  /** The outcome does not count as told. */
  hold?: boolean;
};

const REPEATED = {
  outcome: "refused",
  by: "repeat",
  reason: "this call was approved and started before, and may have run",
} as const;

export async function propose(
  handle: EpisodeHandle,
  call: Call,
  { id, key: given, hold }: Proposing = {},
  settled?: Refusal,
): Promise<CallStatus> {
  const key = given === undefined ? undefined : `${digest(call)} ${given}`;
  const earlier = key === undefined ? undefined : await earlierStanding(handle, key, hold === true);
  if (earlier) return earlier;
  const tracked = await advance(
    handle,
    { id: id ?? crypto.randomUUID(), call, key, reviews: [] },
    { settled, tells: !hold },
  );
  if (tracked.call !== call && canonical(tracked.call) !== canonical(call))
    throw new UserError("call-exists", "Another call has this id.", { hint: "Give each call an id of its own." });
  return standingFrom(tracked);
}

/** Undefined if the key names no call any more, since some providers give the same ids in every reply. */
async function earlierStanding(handle: EpisodeHandle, key: string, hold: boolean): Promise<CallStatus | undefined> {
  const { journal } = handle;
  const known = await journal.step(({ byKey }) => byKey.get(key));
  if (!known) return undefined;
  await standingOf(handle, known.id);
  return journal.step(async ({ history }) => {
    const { id, question, verdict, runs, toldInTurn, decidedInTurn } = known;
    if (toldInTurn !== undefined) {
      if (!question || toldInTurn < history.turns.length) return undefined;
      return runs ? { call: id, ...REPEATED } : standingFrom(known);
    }
    if (!question && decidedInTurn !== history.turns.length) return undefined;
    return hold || !verdict || (await journal.append({ type: "told", id })) ? standingFrom(known) : AGAIN;
  });
}

/** Waits so long for a call's review to end. */
export async function verdictOn(
  handle: EpisodeHandle,
  id: string,
  waitSeconds: number,
  signal?: AbortSignal,
): Promise<Tracked> {
  const until = Date.now() + waitSeconds * 1000;
  for (;;) {
    const tracked = await standingOf(handle, id);
    if (!tracked) throw noSuchCall();
    if (!tracked.isWaiting || signal?.aborted || Date.now() >= until) return tracked;
    await handle.journal.changed(signal);
  }
}

export function standingFrom({ id: call, verdict }: Tracked): CallStatus {
  if (verdict?.outcome === "refused") return { outcome: "refused", by: verdict.by, reason: verdict.reason, call };
  return { outcome: verdict ? "allowed" : "review", call };
}

export function noSuchCall(): UserError {
  return new UserError("no-call", "The episode has no such call.", { hint: "Give the id that came with its outcome." });
}
