export function unique<T>(items: Iterable<T>, keyOf?: (item: T) => unknown): T[] {
  if (!keyOf) return [...new Set(items)];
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

/** For hot paths: in Node 20, the method of this name takes several times as long as a loop. */
export function flatMap<T, U>(items: Iterable<T>, listOf: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (const item of items) for (const one of listOf(item)) all.push(one);
  return all;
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

/** As `filter` and then `slice`, without testing the rest. */
export function firstThat<T>(items: Iterable<T>, test: (item: T) => boolean, most: number): T[] {
  const found: T[] = [];
  for (const item of items) {
    if (found.length >= most) break;
    if (test(item)) found.push(item);
  }
  return found;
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

/** As `perObject`, for what depends on several objects: parts that many designs or environments have in common. */
export function perObjects<V>(): (keys: readonly (object | undefined)[], compute: () => V) => V {
  type Node = { next?: WeakMap<object, Node>; known?: { value: V } };
  const root: Node = {};
  return (keys, compute) => {
    let node = root;
    for (const key of keys) {
      node.next ??= new WeakMap();
      const next = node.next.get(key ?? root) ?? {};
      node.next.set(key ?? root, next);
      node = next;
    }
    node.known ??= { value: compute() };
    return node.known.value;
  };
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
