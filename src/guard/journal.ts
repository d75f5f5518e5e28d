import { MamaError, messageOf, RunError, UserError } from "../support/errors.js";
import { EpisodeState, type StateEntry } from "./entries.js";
import type { StoreLog } from "./state/store.js";

/** What a step gives if another process was quicker. It is then taken again, on the state as it has become. */
export const AGAIN = Symbol("again");

// Another process's entries are noticed only by looking.
const LOOK_EVERY_MS = 200;
// For clocks that differ, so that an episode has expired everywhere before the store drops it.
const GRACE_MS = 60_000;

/** One episode's entries in a store, and the state that they make. */
export class EpisodeJournal {
  readonly state = new EpisodeState();
  /** Set once a vital step has failed, which perhaps nobody waited for. To go on would be to decide on another conversation. */
  failure: unknown;
  private readonly watchers = new Set<() => void>();
  private last: Promise<unknown> = Promise.resolve();
  private isGone = false;

  constructor(private readonly log: StoreLog<StateEntry>) {}

  /** Takes a step on the newest state, one step at a time. Rejects if the episode has ended. */
  step<T>(take: (state: EpisodeState) => T | typeof AGAIN | Promise<T | typeof AGAIN>, isVital = false): Promise<T> {
    const taken = this.last.then(async () => {
      for (;;) {
        if (this.failure) throw this.failure;
        const entries = await this.log.read().catch(unavailable);
        if (entries === "gone") this.isGone = true;
        else for (const entry of entries) this.state.apply(entry);
        if (this.hasEnded()) throw ended();
        const outcome = await take(this.state);
        if (outcome !== AGAIN) return outcome;
      }
    });
    this.last = taken.catch((error) => {
      if (isVital) this.failure ??= error;
    });
    return taken;
  }

  /** Only within a step. False if another process was quicker. */
  async append(entry: StateEntry): Promise<boolean> {
    const keepUntil = entry.type === "opened" && entry.expiresAt ? entry.expiresAt + GRACE_MS : undefined;
    if (!(await this.log.append(entry, keepUntil).catch(unavailable))) return false;
    this.state.apply(entry);
    this.wake();
    return true;
  }

  /** Only within a step. */
  async remove(): Promise<void> {
    await this.log.remove().catch(unavailable);
    this.isGone = true;
    this.wake();
  }

  hasEnded(): boolean {
    return this.isGone || (this.state.opening?.expiresAt ?? Infinity) <= Date.now();
  }

  /** Resolves when it is worth looking again. */
  changed(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.watchers.delete(finish);
        signal?.removeEventListener("abort", finish);
        resolve();
      };
      const timer = setTimeout(finish, LOOK_EVERY_MS);
      this.watchers.add(finish);
      signal?.addEventListener("abort", finish);
    });
  }

  private wake(): void {
    for (const watcher of this.watchers) watcher();
  }
}

function ended(): UserError {
  return new UserError("episode-ended", "The episode ended: it was closed, or has expired.", { hint: "Open another." });
}

export function hasCode(error: unknown, code: string): error is MamaError {
  return error instanceof MamaError && error.code === code;
}

export function unavailable(cause: unknown): never {
  if (cause instanceof MamaError) throw cause;
  const hint = "No call passes until it is back. Check the disk, or Redis.";
  throw new RunError("no-state", `The state cannot be read or written: ${messageOf(cause)}`, { hint, cause });
}
