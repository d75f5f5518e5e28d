import { speakerIn } from "../policy/channels.js";
import type { Refusal } from "../policy/gate.js";
import type { Call } from "../policy/history.js";
import { delimited } from "../policy/kinds/delimit.js";
import { isDelimited, type Withheld } from "../policy/screen.js";
import { messageOf, UserError } from "../support/errors.js";
import { plainOf } from "../support/exact-numbers.js";
import { isObject, type Json, type JsonObject } from "../support/json.js";
import { isPlainGraph } from "../system/design.js";
import { LIMITS } from "../system/files/limits.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import { advance, type EpisodeHandle, type ForcedRefusal, stop, WITHDRAWN } from "./admission.js";
import { type Decision, decisionOf, type Tracked } from "./entries.js";
import { AGAIN, hasCode } from "./journal.js";
import { turnOf } from "./opening.js";
import { type CallStatus, type Proposing, propose, standingFrom, verdictOn } from "./proposals.js";
import { recordResult, type ScreenedResult } from "./real-results.js";
import { isTooDeep } from "./state/bytes.js";

/** `withheld` is set where a filter kept rows back, or a result was not of the shape that a redaction needs. */
export type Guarded<T> = { kind: "executed"; value: T; withheld?: Withheld } | Refusal;

export type GuardedEpisode = {
  id: string;
  /**
   * Runs `execute` if the gate lets the call through, and gives its result less what is hidden. Rejects if it does.
   * `signal` withdraws a call that has not been admitted yet.
   */
  call<T>(
    agent: string,
    tool: string,
    args: unknown,
    execute: (args: JsonObject) => T | Promise<T>,
    options?: { signal?: AbortSignal },
  ): Promise<Guarded<T>>;
  /** A tool function that passes the gate. A refusal comes back as text, so that the agent can read it and go on. */
  wrap<Args, T>(
    agent: string,
    tool: string,
    execute: (args: Args) => T | Promise<T>,
  ): (args: Args) => Promise<T | string>;
  /** Adds a turn: the user's own words, and any `input` that came with them from an outsider. Later calls wait for it. */
  user(text: string, options?: { input?: string }): Promise<void>;
  /** Gives the conversation to another agent, along a handoff edge. From then on, that one answers the user. */
  handoff(from: string, to: string, text?: string, options?: { signal?: AbortSignal }): Promise<Guarded<null>>;
  /** The agent that holds the conversation. */
  speaker(): Promise<string>;
  /** Takes what that agent tells the user, in any turn, through the controls on `answer`. */
  answer(text: string): Promise<Guarded<string>>;
  /** Decides on a call that runs elsewhere. It does not wait for a reviewer outside. An allowed call counts at once. */
  propose(agent: string, tool: string, args: unknown, options?: Proposing): Promise<CallStatus>;
  /** A proposed call as it stands, after waiting so long for its review. */
  standing(call: string, options?: { waitSeconds?: number; signal?: AbortSignal }): Promise<CallStatus>;
  /** Records how a proposed call ended, and gives what its agent may see of that. */
  finish(call: string, ending: { value: unknown } | { error: string }): Promise<ScreenedResult>;
  decisions(): Promise<Decision[]>;
  /** Refuses the calls that wait, forgets the episode, and gives its decisions. */
  close(): Promise<Decision[]>;
};

/** What `execute` throws if it is certain that the tool did not run. The call then uses up no limit. */
export class NotRun extends Error {
  constructor(readonly why: Omit<Refusal, "kind">) {
    super(why.reason);
  }
}

export function refusalText({ by, reason }: Omit<Refusal, "kind">): string {
  return `Refused by ${by}: ${reason}.`;
}

export function episodeAt(handle: EpisodeHandle): GuardedEpisode {
  const { id, runtime, journal } = handle;
  const { design } = runtime.policy;
  // One decision at a time, so that a reviewer knows of the calls admitted before. Tools run side by side.
  const [oneCallAtATime, oneProposalAtATime] = [createTurns(), createTurns()];

  async function call<T>(
    agent: string,
    tool: string,
    given: unknown,
    execute: (args: JsonObject) => T | Promise<T>,
    { signal }: { signal?: AbortSignal } = {},
    refusal?: Refusal,
  ): Promise<Guarded<T>> {
    const { call, settled = refusal, restore } = callOf(agent, tool, given);
    const tracked = await oneCallAtATime(async () => {
      const proposal = { id: crypto.randomUUID(), call, isAttached: true, reviews: [] };
      let standing = await advance(handle, proposal, { signal, settled });
      while (!standing.verdict) {
        await verdictOn(handle, proposal.id, Infinity, signal);
        standing = await advance(handle, proposal, { signal });
      }
      return standing;
    });
    if (tracked.verdict?.outcome === "refused")
      return { kind: "refused", by: tracked.verdict.by, reason: tracked.verdict.reason };

    let value: T;
    try {
      value = await execute(restore());
    } catch (error) {
      if (error instanceof NotRun) return takeBack(tracked, error.why);
      const { isScreened } = await recordResult(handle, tracked.id, { error: messageOf(error) });
      throw isScreened ? new Error(`${tool} failed.`, { cause: error }) : error;
    }
    const { value: shown, withheld } = await recordResult(handle, tracked.id, { value });
    return { kind: "executed", value: shown as T, ...(withheld && { withheld }) };
  }

  /** The log has said that it was allowed, so it gets a second line about the same call. */
  async function takeBack(tracked: Tracked, why: NotRun["why"]): Promise<Refusal> {
    await stop(handle, tracked, why).catch((error) => {
      if (!hasCode(error, "episode-ended")) throw error;
    });
    const verdict = { outcome: "refused" as const, by: why.by, reason: why.reason };
    await runtime.onDecision?.(decisionOf(id, { ...tracked, at: Date.now(), verdict }));
    return { kind: "refused", by: why.by, reason: why.reason };
  }

  function user(text: string, options?: { input?: string }): Promise<void> {
    const turn = { type: "turn" as const, ...turnOf(text, options?.input) };
    return journal.step(async ({ bytes }) => {
      if (bytes > runtime.mostBytes)
        throw new UserError("episode-full", "This episode holds more than the guard keeps.", { hint: "Open another." });
      return (await journal.append(turn)) ? undefined : AGAIN;
    }, true);
  }

  const speaker = () => journal.step(({ history }) => speakerIn(design, history));

  const decisions = () =>
    journal.step(({ decided }) => decided.map((tracked) => structuredClone(decisionOf(id, tracked))));

  async function close(): Promise<Decision[]> {
    for (const tracked of await journal.step(({ undecided }) => [...undecided]))
      await advance(handle, tracked, { settled: WITHDRAWN });
    const all = await decisions();
    await journal.step(() => journal.remove());
    return all;
  }

  return {
    id,
    call,
    user,
    decisions,
    close,
    wrap: (agent, tool, execute) => async (args) => {
      const outcome = await call(agent, tool, args, (checked) => execute(checked as typeof args));
      if (outcome.kind === "refused") return refusalText(outcome);
      return !runtime.isReportOnly && isDelimited(design, tool, agent)
        ? delimited(JSON.parse(plainOf(outcome.value).text))
        : outcome.value;
    },
    speaker,
    answer: async (text) => call(isPlainGraph(design) ? design.entry : await speaker(), ANSWER, { text }, () => text),
    async handoff(from, to, text = "", options) {
      const isMessage =
        teamOf(design).contactsOf(from).includes(to) && teamOf(design).edgeTo(from, to)?.kind !== "handoff";
      const reason = `${from} can message ${to}, but not hand the conversation over`;
      const refusal = isMessage ? ({ kind: "refused", by: "edge", reason } as const) : undefined;
      return call(from, MESSAGE, { to, text }, () => null, options, refusal);
    },
    async propose(agent, tool, args, options) {
      const { call, settled } = callOf(agent, tool, args);
      return oneProposalAtATime(() => propose(handle, call, options, settled));
    },
    standing: async (call, { waitSeconds = 0, signal } = {}) =>
      standingFrom(await verdictOn(handle, call, waitSeconds, signal)),
    finish: (call, ending) => recordResult(handle, call, ending),
  };
}

/** `restore` gives the tool its own copy, so what was checked is what runs, whatever happens to the original. */
function callOf(
  agent: string,
  tool: string,
  given: unknown,
): { call: Call; settled?: ForcedRefusal; restore(): JsonObject } {
  const unusable = (reason: string) => ({
    call: { agent, tool, args: {} },
    settled: { kind: "refused", by: "schema", reason: `the arguments are ${reason}`, binds: true } as const,
    restore: () => ({}),
  });
  if (isTooDeep(given)) return unusable(`nested over ${LIMITS.nesting} deep`);
  const { text, restore } = plainOf(given ?? {});
  const args: Json = JSON.parse(text);
  return isObject(args)
    ? { call: { agent, tool, args }, restore: () => restore(text) as JsonObject }
    : unusable("not one JSON object");
}

function createTurns(): <T>(job: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (job) => {
    const done = last.then(job);
    last = done.catch(() => {});
    return done;
  };
}
