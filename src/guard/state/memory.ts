import type { Log, Store } from "./store.js";

type List = { entries: unknown[]; keepUntil: number };

const SWEEP_EVERY_MS = 10_000;

/** A store that ends with its process. */
export function memoryStore(): Store {
  const groups = new Map<string, Map<string, List>>();
  let sweptAt = Date.now();

  function sweep(): void {
    const now = Date.now();
    if (now - sweptAt < SWEEP_EVERY_MS) return;
    sweptAt = now;
    for (const lists of groups.values())
      for (const [name, { keepUntil }] of lists) if (keepUntil < now) lists.delete(name);
  }

  function log<Entry>(group: string, name: string): Log<Entry> {
    const lists = groups.get(group) ?? new Map<string, List>();
    groups.set(group, lists);
    let list: List | undefined;
    let seen = 0;
    return {
      async read() {
        list ??= lists.get(name);
        if (list !== lists.get(name)) return "gone";
        const fresh = (list?.entries.slice(seen) ?? []) as Entry[];
        seen += fresh.length;
        return fresh;
      },
      async append(entry, keepUntil = Infinity) {
        if (list !== lists.get(name) || seen !== (list?.entries.length ?? 0)) return false;
        if (!list) {
          sweep();
          list = { entries: [], keepUntil };
          lists.set(name, list);
        }
        seen = list.entries.push(entry);
        return true;
      },
      remove: async () => void lists.delete(name),
    };
  }

  return {
    log,
    firsts: async <Entry>(group: string) =>
      [...(groups.get(group)?.values() ?? [])].map(({ entries }) => entries[0] as Entry),
    check: async () => {},
    close: async () => {},
  };
}
