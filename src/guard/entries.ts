import { type Call, History, type HistoryEvent, type Result, type UserTurn } from "../policy/history.js";
import type { Opinion } from "../policy/review.js";
import type { Withheld } from "../policy/screen.js";
import type { JsonObject } from "../support/json.js";
import type { Receipt } from "./ledger.js";
import { bytesOf } from "./state/bytes.js";

export type CallVerdict =
  /** `askedBy` has the controls that wanted it reviewed, if any did. */
  | { outcome: "allowed"; askedBy?: { by: string; reason: string }[] }
  | { outcome: "refused" | "would-refuse"; by: string; reason: string; askedBy?: undefined };

/** One line of the decision log. `call` is the call's id. */
export type Decision = Call & {
  episode: string;
  call: string;
  /** Counts the episode's decisions from 1. */
  serial?: number;
  at: number;
  reviews: (Opinion & { reviewer: string })[];
  withheld?: Withheld;
  /** What happened in the episode after the decision before this one. With it, the log holds the conversation. */
  since?: StateChange[];
} & CallVerdict;

export type StateChange =
  | { type: "opened"; session: JsonObject; now?: string }
  | ({ type: "turn" } & UserTurn)
  | { type: "result"; call: string; result: Result };

/** A call that was put to the gate. An attached one has a caller who waits in this or another process to run it. */
export type PendingCall = { id: string; call: Call; key?: string; isAttached?: boolean; reviews: Decision["reviews"] };

/** A question that waits for a reviewer outside. `round` counts those of one call. */
export type PendingReview = { id: string; reviewer: string; round: number; expiresAt: number; breaks: string[] };

/** `agentsByToken` has the agent that each token's fingerprint stands for. */
export type EpisodeStart = {
  session: JsonObject;
  turn: UserTurn;
  now?: string;
  expiresAt?: number;
  agentsByToken?: Record<string, string>;
};

/** What the store holds of an episode. All else is read from these. */
export type StateEntry =
  | ({ type: "opened" } & EpisodeStart)
  | Extract<HistoryEvent, { type: "turn" | "scope" }>
  | { type: "asked"; proposal: PendingCall; question: PendingReview }
  | { type: "answered"; id: string; opinion: Opinion & { reviewer: string } }
  | {
      type: "decided";
      proposal: PendingCall;
      verdict: CallVerdict;
      at: number;
      runs: boolean;
      receipts?: Receipt[];
      isTold?: boolean;
    }
  /** The caller has been told the outcome of a call that it named by a key. */
  | { type: "told"; id: string }
  /** With `overflows`, the real result did not fit, and no control can be decided any more. */
  | { type: "result"; id: string; result: Result; withheld?: Withheld; overflows?: boolean }
  /** An admitted call did not run after all. */
  | { type: "stopped"; id: string; by: string; reason: string; at: number; stillCounts: boolean };

/** A call as it stands. */
export type Tracked = PendingCall & {
  /** The latest question, which waits if `isWaiting`. */
  question?: PendingReview;
  isWaiting?: boolean;
  verdict?: CallVerdict;
  at?: number;
  runs?: boolean;
  receipts?: Receipt[];
  /** Of its event in the history, while it counts. */
  position?: number;
  serial?: number;
  decidedInTurn?: number;
  toldInTurn?: number;
  hasResult?: boolean;
  withheld?: Withheld;
};

/** An episode, as its entries so far make it. */
export class EpisodeState {
  opening: EpisodeStart | undefined;
  history = new History();
  readonly calls = new Map<string, Tracked>();
  readonly byKey = new Map<string, Tracked>();
  readonly undecided = new Set<Tracked>();
  readonly decided: Tracked[] = [];
  bytes = 0;
  hasOverflowed = false;
  /** What the latest decision's line in the log tells beside it. */
  since: StateChange[] = [];
  private untold: StateChange[] = [];

  apply(entry: StateEntry): void {
    this.bytes += bytesOf(entry);
    if (entry.type === "opened") {
      this.opening = entry;
      this.history = new History({ session: entry.session });
      this.untold.push({ type: "opened", session: entry.session, ...(entry.now && { now: entry.now }) });
      this.add({ type: "turn", ...entry.turn });
    } else if (entry.type === "turn" || entry.type === "scope") this.add(entry);
    else if (entry.type === "asked")
      this.undecided.add(Object.assign(this.track(entry.proposal), { question: entry.question, isWaiting: true }));
    else if (entry.type === "decided") this.decide(this.track(entry.proposal), entry);
    else {
      const tracked = this.calls.get(entry.id);
      if (!tracked) throw new Error(`The episode has no call ${entry.id}.`);
      this.update(tracked, entry);
    }
  }

  private add(event: Extract<StateEntry, { type: "turn" | "scope" }>): void {
    this.history.add(event);
    if (event.type === "turn") this.untold.push(event);
  }

  private track({ id, call, key, isAttached, reviews }: PendingCall): Tracked {
    const tracked = this.calls.get(id) ?? { id, call, key, isAttached, reviews };
    tracked.reviews = reviews;
    this.calls.set(tracked.id, tracked);
    if (tracked.key !== undefined) this.byKey.set(tracked.key, tracked);
    return tracked;
  }

  private decide(tracked: Tracked, { verdict, at, runs, receipts, isTold }: StateEntry & { type: "decided" }): void {
    const { agent, tool, args } = tracked.call;
    tracked.verdict = verdict;
    tracked.at = at;
    tracked.runs = runs;
    tracked.receipts = receipts;
    tracked.isWaiting = false;
    tracked.decidedInTurn = this.history.turns.length;
    if (runs) tracked.position = this.history.add({ type: "call", agent, tool, args });
    if (isTold) tracked.toldInTurn = this.history.turns.length;
    this.undecided.delete(tracked);
    tracked.serial = this.decided.push(tracked);
    [this.since, this.untold] = [this.untold, []];
  }

  private update(tracked: Tracked, entry: Extract<StateEntry, { id: string }>): void {
    if (entry.type === "answered")
      Object.assign(tracked, { isWaiting: false, reviews: [...tracked.reviews, entry.opinion] });
    else if (entry.type === "told") tracked.toldInTurn = this.history.turns.length;
    else if (entry.type === "result") {
      const { result, withheld, overflows } = entry;
      if (tracked.position !== undefined) this.history.add({ type: "result", call: tracked.position, result });
      Object.assign(tracked, { hasResult: true, withheld });
      this.hasOverflowed ||= overflows === true;
      this.untold.push({ type: "result", call: tracked.id, result });
    } else {
      const { by, reason, at } = entry;
      Object.assign(tracked, { verdict: { outcome: "refused", by, reason }, at, runs: false });
      if (!entry.stillCounts) this.forget(tracked);
    }
  }

  /** A history only grows, so it is made anew without the call. */
  private forget(stopped: Tracked): void {
    const { events, session } = this.history;
    const moved = new Map<number | undefined, number>();
    this.history = new History({ session });
    for (const [position, event] of events.entries()) {
      if (position === stopped.position) continue;
      moved.set(
        position,
        this.history.add(event.type === "result" ? { ...event, call: moved.get(event.call) ?? -1 } : event),
      );
    }
    for (const tracked of this.decided) tracked.position = moved.get(tracked.position);
  }
}

export function decisionOf(
  episode: string,
  { id, call, serial, at = 0, reviews, verdict, withheld }: Tracked,
): Decision {
  return {
    episode,
    call: id,
    serial,
    at,
    ...call,
    reviews,
    ...(verdict as CallVerdict),
    ...(withheld && { withheld }),
  };
}

/** A reviewer's answer as the log has it, whatever was given. */
export function opinionOf(reviewer: string, given: Partial<Opinion> | undefined): Decision["reviews"][number] {
  const { approved, reason, problem, argument } = given ?? {};
  return {
    reviewer,
    approved: approved === true,
    reason: String(reason ?? ""),
    ...(typeof problem === "string" && { problem }),
    ...(typeof argument === "string" && { argument }),
  };
}
