import { AsyncLocalStorage } from "node:async_hooks";
import type { Review } from "../../guard/load-guard.js";
import type { Case, Opinion } from "../../guard/review.js";

/** A review that waits for the host. */
export type Pending = Case & { id: string; episode: string; reviewer: string; instructions: string };

/** Whose call is at the gate. Its reviews are withdrawn when any of the signals aborts. */
export type Caller = { episode: string; signals: AbortSignal[] };

export type Reviews = ReturnType<typeof createReviews>;

/** Holds the guard's reviews until the host answers them. Silence refuses. */
export function createReviews(timeoutSeconds: number) {
  // One guard serves every episode, and a case does not say which it is from.
  const callers = new AsyncLocalStorage<Caller>();
  const waiting = new Map<string, { pending: Pending; settle(opinion: Opinion): void }>();
  const watchers = new Set<() => void>();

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
      for (const watcher of watchers) watcher();
    });

  /** The waiting reviews, of one episode or of all. While there are none, it waits for one for so long. */
  function list(episode: string | undefined, waitSeconds: number, signal: AbortSignal): Promise<Pending[]> {
    const found = () =>
      [...waiting.values()].map(({ pending }) => pending).filter((one) => (episode ?? one.episode) === one.episode);
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        watchers.delete(look);
        resolve(found());
      };
      const look = () => found().length > 0 && finish();
      const timer = setTimeout(finish, waitSeconds * 1000);
      signal.addEventListener("abort", finish);
      watchers.add(look);
      look();
    });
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

const WITHDRAWN = { approved: false, reason: "The episode ended or the caller left before the review was answered." };
const UNANSWERED = { approved: false, reason: "Nobody answered the review in time." };
