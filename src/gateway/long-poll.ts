/** Requests that wait for something to turn up. */
export function createLongPoll() {
  const watchers = new Set<() => void>();
  return {
    /** Has everyone who waits look again. */
    wake(): void {
      for (const watcher of watchers) watcher();
    },
    /** The first thing that `look` finds, or undefined once the time is up or the asker has left. */
    until<T>(look: () => T | undefined, waitSeconds: number, departure: AbortSignal): Promise<T | undefined> {
      return new Promise((resolve) => {
        const finish = (found?: T) => {
          clearTimeout(timer);
          watchers.delete(watcher);
          resolve(found);
        };
        const watcher = () => {
          const found = look();
          if (found !== undefined) finish(found);
        };
        const timer = setTimeout(finish, waitSeconds * 1000);
        departure.addEventListener("abort", () => finish());
        watchers.add(watcher);
        watcher();
      });
    },
  };
}
