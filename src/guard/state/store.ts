/**
 * Where a guard keeps what it must remember: lists that only grow, each with a name in a group. Several processes may
 * share one. Every method rejects if the store cannot be reached, and the guard then lets nothing through.
 */
export type Store = {
  /** A reader at the start of that list, which need not exist yet. */
  log<Entry>(group: string, name: string): StoreLog<Entry>;
  /** The first entry of each list in the group. */
  firsts<Entry>(group: string): Promise<Entry[]>;
  /** Resolves if the store can be written to. */
  check(): Promise<void>;
  close(): Promise<void>;
};

/** One reader's place in a list. It takes one call at a time, and entries are JSON that nobody changes. */
export type StoreLog<Entry> = {
  /** The entries that this reader has not seen. `gone` if a list that it has read from was removed, or expired. */
  read(): Promise<Entry[] | "gone">;
  /**
   * Adds the entry, unless the list has one that this reader has not seen, or is gone: that is how two processes never
   * both take the last of a limit. The first entry says until when, in Unix milliseconds, the list is kept at least.
   */
  append(entry: Entry, keepUntil?: number): Promise<boolean>;
  remove(): Promise<void>;
};

/** `place` is a folder or the address of a Redis server. Without one, the store is this process's memory. */
export async function openStore(place?: string, onNotice: (text: string) => void = () => {}): Promise<Store> {
  if (place === undefined) return (await import("./memory.js")).memoryStore();
  if (/^[a-z][a-z+-]+:\/|^rediss?:/i.test(place)) return (await import("./redis.js")).redisStore(place, onNotice);
  return (await import("./folder.js")).folderStore(place);
}
