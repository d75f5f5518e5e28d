export function unique<T>(items: Iterable<T>, keyOf: (item: T) => unknown = (item) => item): T[] {
  const first = new Map<unknown, T>();
  for (const item of items) {
    const key = keyOf(item);
    if (!first.has(key)) first.set(key, item);
  }
  return [...first.values()];
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function mean(numbers: readonly number[]): number {
  return sum(numbers) / numbers.length;
}

export function* take<T>(items: Iterable<T>, most: number): Generator<T> {
  let left = most;
  if (left <= 0) return;
  for (const item of items) {
    yield item;
    if (--left === 0) return;
  }
}

/** The first of each list, then the second of each, and so on. */
export function interleaved<T>(lists: Iterable<readonly T[]>): T[] {
  return [...lists]
    .flatMap((list) => list.map((item, place) => ({ item, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

/** Every way to choose `size` of the items, in their order. */
export function* combinations<T>(items: readonly T[], size: number): Generator<T[]> {
  if (size <= 0) yield [];
  else {
    for (const [index, item] of items.entries()) {
      for (const rest of combinations(items.slice(index + 1), size - 1)) yield [item, ...rest];
    }
  }
}

/** Computes once per key. Past `mostKeys`, it forgets them all and starts again. */
export function memoize<K, V>(compute: (key: K) => V, mostKeys = Infinity): (key: K) => V {
  const cache = new Map<K, V>();
  return cachedIn(cache, (key) => {
    if (cache.size >= mostKeys) cache.clear();
    return compute(key);
  });
}

/** Computes once per object, for as long as that object lives. The object must not change afterwards. */
export function perObject<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  return cachedIn(new WeakMap<K, V>(), compute);
}

type Cache<K, V> = { has(key: K): boolean; get(key: K): V | undefined; set(key: K, value: V): unknown };

function cachedIn<K, V>(cache: Cache<K, V>, compute: (key: K) => V): (key: K) => V {
  return (key) => {
    const known = cache.get(key);
    if (known !== undefined || cache.has(key)) return known as V;
    const value = compute(key);
    cache.set(key, value);
    return value;
  };
}
