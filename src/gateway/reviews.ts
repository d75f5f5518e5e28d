import { AsyncLocalStorage } from "node:async_hooks";
import type { Review } from "../guard/load-guard.js";
import type { Case, Opinion } from "../policy/review.js";
import { createLongPoll } from "./long-poll.js";

/** A review that waits for the host. */
type Pending = Case & { id: string; episode: string; reviewer: string; instructions: string };

/** Whose call is at the gate. Its reviews are withdrawn when any of the signals aborts. */
type Caller = { episode: string; signals: AbortSignal[] };

export type Reviews = ReturnType<typeof createReviews>;

/** Holds the guard's reviews until the host answers them. Silence refuses. */
export function createReviews(timeoutSeconds: number) {
  // One guard serves every episode, and a case does not say which it is from.
  const callers = new AsyncLocalStorage<Caller>();
  const waiting = new Map<string, { pending: Pending; settle(opinion: Opinion): void }>();
  const poll = createLongPoll();

  const ask: Review = ({ reviewer, ...subject }) =>
    new Promise<Opinion>((resolve) => {
      const caller = callers.getStore();
      if (!caller || caller.signals.some(({ aborted }) => aborted)) return resolve(WITHDRAWN);
      const id = crypto.randomUUID();
      const withdraw = () => settle(WITHDRAWN);
      const timer = setTimeout(() => settle(UNANSWERED), timeoutSeconds * 1000);
      const settle = (opinion: Opinion) => {
        clearTimeout(timer);
        for (const signal of caller.signals) signal.removeEventListener("abort", withdraw);
        waiting.delete(id);
        resolve(opinion);
      };
      for (const signal of caller.signals) signal.addEventListener("abort", withdraw);
      const about = { id, episode: caller.episode, reviewer: reviewer.name, instructions: reviewer.instructions };
      waiting.set(id, { pending: { ...about, ...subject }, settle });
      poll.wake();
    });

  /** The waiting reviews, of one episode or of all. While there are none, it waits for one for so long. */
  async function list(episode: string | undefined, waitSeconds: number, signal: AbortSignal): Promise<Pending[]> {
    const look = () => {
      const found = [...waiting.values()]
        .map(({ pending }) => pending)
        .filter((one) => (episode ?? one.episode) === one.episode);
      return found.length > 0 ? found : undefined;
    };
    return (await poll.until(look, waitSeconds, signal)) ?? [];
  }

  return {
    ask,
    list,
    onBehalfOf: <T>(caller: Caller, job: () => T): T => callers.run(caller, job),
    /** Whether that review was still waiting. */
    answer(id: string, opinion: Opinion): boolean {
      const review = waiting.get(id);
      review?.settle(opinion);
      return review !== undefined;
    },
  };
}

const WITHDRAWN = {
  approved: false,
  reason: "The episode ended, or the call was withdrawn, before the review was answered.",
};
const UNANSWERED = { approved: false, reason: "Nobody answered the review in time." };
