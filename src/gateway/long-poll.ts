export type LongPoll = ReturnType<typeof createLongPoll>;

// What another replica adds is noticed only by looking.
const LOOK_EVERY_MS = 250;

/** Requests that wait for something to turn up. */
export function createLongPoll() {
  const watchers = new Set<() => void>();
  let wakes = 0;

  function pause(ms: number, departure: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        watchers.delete(finish);
        departure.removeEventListener("abort", finish);
        resolve();
      };
      const timer = setTimeout(finish, ms);
      watchers.add(finish);
      departure.addEventListener("abort", finish);
    });
  }

  return {
    /** Has everyone who waits look again. */
    wake(): void {
      wakes++;
      for (const watcher of watchers) watcher();
    },
    /** The first thing that `look` finds, or undefined once the time is up or the asker has left. */
    async until<T>(
      look: () => T | undefined | Promise<T | undefined>,
      waitSeconds: number,
      departure: AbortSignal,
    ): Promise<T | undefined> {
      const end = Date.now() + waitSeconds * 1000;
      while (!departure.aborted) {
        const before = wakes;
        const found = await look();
        if (found !== undefined || Date.now() >= end) return found;
        if (wakes === before) await pause(Math.min(LOOK_EVERY_MS, end - Date.now()), departure);
      }
      return undefined;
    },
  };
}
