import { numeralOf } from "../schema/matcher.js";
import { canonical, type Json } from "../support/json.js";

type Placed = { position: number };

/** Calls by keys, so that finding those about one record costs no more as an episode grows. */
export class KeyedIndex<Item extends Placed> {
  private readonly lists = new Map<string, Item[]>();

  add(item: Item, keys: Iterable<string>): void {
    for (const key of new Set(keys)) {
      const list = this.lists.get(key) ?? [];
      this.lists.set(key, list);
      // Results come back in any order, but mostly in that of their calls.
      list.splice(list.findLastIndex(({ position }) => position < item.position) + 1, 0, item);
    }
  }

  /** In the order in which the calls began. */
  at(key: string): readonly Item[] {
    return this.lists.get(key) ?? [];
  }
}

/** The call that began last comes first, since it saw the newest state. */
export function* newestFirst<Item extends Placed>(lists: readonly (readonly Item[])[]): Generator<Item> {
  const left = lists.map((items) => ({ items, next: items.length - 1 }));
  const positionIn = ({ items, next }: (typeof left)[number]) => items[next]?.position ?? -1;
  while (left.length > 0) {
    const newest = left.reduce((one, other) => (positionIn(other) > positionIn(one) ? other : one));
    const item = newest.items[newest.next--];
    if (!item) return;
    yield item;
  }
}

/** The key of the fields that this value may match. */
export function keyOfValue(value: Json): string {
  return `value ${typeof value === "object" ? canonical(value) : value}`;
}

/** The key of every value that matches this field. */
export function keysOfField(field: Json): string[] {
  const numeral = typeof field === "string" ? numeralOf(field) : undefined;
  return numeral === undefined ? [keyOfValue(field)] : [keyOfValue(field), keyOfValue(numeral)];
}

/** The key that all are under. */
export const ALL = "";
