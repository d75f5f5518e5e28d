import type { Decision, Guard, GuardedEpisode } from "../guard/guard.js";
import { ANSWER } from "../system/tools.js";
import { type Cancellations, createCancellations } from "./cancellations.js";
import { HttpError } from "./http.js";
import { fingerprintOf, newToken } from "./tokens.js";
import type { Trial } from "./trials.js";

export type OpenEpisode = {
  guarded: GuardedEpisode;
  decisions: Decision[];
  expiresAt: number;
  /** Aborts when the episode is closed or expires. */
  ended: AbortSignal;
  /** What its agents have sent so far. */
  used: { calls: number; chars: number };
  /** While fuzzing: the trial that takes its calls. */
  trial?: Trial;
  close(): void;
};

/** What an agent's token stands for. */
export type Seat = { episode: OpenEpisode; agent: string; cancellations: Cancellations };

export type Episodes = ReturnType<typeof createEpisodes>;

const MAX_OPEN = 10_000;

/** The open episodes, and the tokens of their agents. */
export function createEpisodes(guard: Guard, ttlSeconds: number) {
  const episodes = new Map<string, OpenEpisode>();
  const seats = new Map<string, Seat>();

  function open(request: string, trial?: Trial): { episode: OpenEpisode; tokens: Record<string, string> } {
    if (episodes.size >= MAX_OPEN)
      throw new HttpError(503, `${MAX_OPEN} episodes are open. Close those that are done.`);
    const guarded = guard.open(request);
    const tokens = guard.policy.design.agents.map(({ name }) => [name, newToken()] as const);
    const controller = new AbortController();
    const expiry = setTimeout(close, ttlSeconds * 1000).unref();
    const expiresAt = Date.now() + ttlSeconds * 1000;
    const episode: OpenEpisode = {
      guarded,
      decisions: [],
      expiresAt,
      ended: controller.signal,
      used: { calls: 0, chars: 0 },
      trial,
      close,
    };

    function close(): void {
      clearTimeout(expiry);
      episodes.delete(guarded.id);
      for (const [, token] of tokens) seats.delete(fingerprintOf(token));
      controller.abort();
      // An answer that the gate withheld was given all the same. After one that it let through, this does nothing.
      if (episode.decisions.some(({ tool }) => tool === ANSWER)) trial?.answer("");
      else trial?.fail(new Error("Its episode was closed, or expired, with no answer."));
    }

    episodes.set(guarded.id, episode);
    for (const [agent, token] of tokens)
      seats.set(fingerprintOf(token), { episode, agent, cancellations: createCancellations() });
    return { episode, tokens: Object.fromEntries(tokens) };
  }

  return {
    open,
    find: (id: string) => episodes.get(id),
    seatOf: (token: string) => seats.get(fingerprintOf(token)),
    closeAll(): void {
      for (const episode of episodes.values()) episode.close();
    },
  };
}
