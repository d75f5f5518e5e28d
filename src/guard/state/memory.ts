import { RunError } from "../../support/errors.js";
import { bytesOf, MOST_BYTES_IN_ALL } from "./bytes.js";
import type { Store, StoreLog } from "./store.js";

type List = { entries: unknown[]; keepUntil: number; bytes: number };

const SWEEP_EVERY_MS = 10_000;
const SMALL_LIST_BYTES = 2 ** 18;

/** A store that ends with its process. Once it is half full, it takes nothing more for a large list. */
export function memoryStore(mostBytes = 2 * MOST_BYTES_IN_ALL): Store {
  const groups = new Map<string, Map<string, List>>();
  let sweptAt = Date.now();

  let bytes = 0;

  function remove(lists: Map<string, List>, name: string): void {
    bytes -= lists.get(name)?.bytes ?? 0;
    lists.delete(name);
  }

  function makeRoom(list: List, more: number): void {
    sweep();
    if (bytes + more > (list.bytes + more > SMALL_LIST_BYTES ? mostBytes / 2 : mostBytes)) {
      const hint = "Close the episodes that are done, give Node a larger heap, or keep the state in a folder or Redis.";
      throw new RunError("no-state", "The open episodes fill the memory.", { hint });
    }
    bytes += more;
    list.bytes += more;
  }

  function sweep(): void {
    const now = Date.now();
    if (now - sweptAt < SWEEP_EVERY_MS) return;
    sweptAt = now;
    for (const lists of groups.values())
      for (const [name, { keepUntil }] of lists) if (keepUntil < now) remove(lists, name);
  }

  function log<Entry>(group: string, name: string): StoreLog<Entry> {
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
        const grown = list ?? { entries: [], keepUntil, bytes: 0 };
        if (mostBytes < Infinity) makeRoom(grown, bytesOf(entry));
        else sweep();
        if (!list) lists.set(name, grown);
        list = grown;
        seen = list.entries.push(entry);
        return true;
      },
      remove: async () => remove(lists, name),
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
