import { flatMap, groupBy, unique } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { elementsOf, isObject } from "../support/json.js";
import { after, type Cell, EVERY, KEYS } from "./paths.js";
import { below } from "./rows.js";

/** The keys and nesting of some results. Lists are looked into, since a tool may give one row or many. */
export type ResultShape = {
  /** Whether a text, number or boolean stood here. */
  isScalar: boolean;
  keys: Map<string, ResultShape>;
  /** Set for a map, whose keys are data: the shape of its values. */
  values?: ResultShape;
};

/** `declared` are paths that the user wrote. Where one has `*` or `$key`, there is a map. */
export function shapeOfResults(samples: readonly Json[], declared: readonly string[] = []): ResultShape {
  const elements = flatMap(samples, elementsOf);
  const objects = elements.filter(isObject);
  const isScalar = objects.length < elements.length;
  if (objects.length === 0) return { isScalar, keys: new Map() };
  const entries = flatMap(objects, Object.entries<Json>);
  const inside = (key: string) => declared.flatMap((path) => after(key, path) || []);
  const isDeclaredMap = declared.some((path) => path === KEYS || path.split(".")[0] === EVERY);
  if (isDeclaredMap || isKeyedByData(objects, entries)) {
    const values = entries.map(([, value]) => value);
    return { isScalar, keys: new Map(), values: shapeOfResults(values, inside(EVERY)) };
  }
  const byKey = groupBy(entries, ([key]) => key);
  const keys = [...byKey].map(
    ([key, its]) =>
      [
        key,
        shapeOfResults(
          its.map(([, value]) => value),
          inside(key),
        ),
      ] as const,
  );
  return { isScalar, keys: new Map(keys) };
}

/** An id, a date or an address. A field's name has at most a digit or two, as `line1` and `sha256` do. */
const LOOKS_LIKE_DATA = /^[^\p{L}_$]|\d{4}|[-_ #]\d{3}|^\p{Lu}+-?\d|@.*\./u;
const FEWEST_TO_COMPARE = 4;

function isKeyedByData(objects: readonly JsonObject[], entries: readonly [string, Json][]): boolean {
  const repeatsKey = ([key, value]: [string, Json]) =>
    isObject(value) && Object.entries(value).some(([name, field]) => /id$|^key$/i.test(name) && String(field) === key);
  if (entries.length > 0 && entries.every((entry) => LOOKS_LIKE_DATA.test(entry[0]) || repeatsKey(entry))) return true;
  // Records have the same keys again and again. Maps have keys of their own, and values that are all alike.
  const distinct = unique(
    objects.map((object) => Object.keys(object)),
    String,
  ).flat();
  const kindOf = ([, value]: [string, Json]) => (isObject(value) ? Object.keys(value).sort().join() : typeof value);
  const mostInOne = objects.reduce((most, object) => Math.max(most, Object.keys(object).length), 0);
  const keys = new Set(distinct).size;
  return (
    keys >= FEWEST_TO_COMPARE &&
    keys >= 3 * mostInOne &&
    keys > distinct.length / 2 &&
    unique(entries, kindOf).length === 1
  );
}

/** Every text, number and boolean in a result, with a path that holds for any key of a map. */
export function cellsBy(shape: ResultShape | undefined, result: Json | undefined, path = ""): Cell[] {
  return flatMap(elementsOf(result), (value) => {
    if (!isObject(value)) return [{ path, value }];
    return flatMap(Object.entries(value), ([key, inner]) =>
      shape?.values
        ? [{ path: below(path, KEYS), value: key }, ...cellsBy(shape.values, inner, below(path, EVERY))]
        : cellsBy(shape?.keys.get(key), inner, below(path, key)),
    );
  });
}

/** The path of every field that the shape has, those that hold others included. */
export function fieldsIn({ keys, values }: ResultShape, path = ""): string[] {
  const inner = values ? [[EVERY, values] as const] : [...keys];
  const fields = inner.flatMap(([key, shape]) => [below(path, key), ...fieldsIn(shape, below(path, key))]);
  return values ? [below(path, KEYS), ...fields] : fields;
}

export function isUnknownShape({ isScalar, keys, values }: ResultShape): boolean {
  return !isScalar && keys.size === 0 && !values;
}

/** Whether the path leads to something in results of this shape. */
export function fitsShape(shape: ResultShape, path: string): boolean {
  if (path === "") return true;
  if (shape.values) {
    // A path that names one key of a map fits one customer's record at best.
    const rest = after(EVERY, path);
    return path === KEYS || (rest !== undefined && fitsShape(shape.values, rest));
  }
  return [...shape.keys].some(([key, inner]) => {
    const rest = after(key, path);
    return rest !== undefined && fitsShape(inner, rest);
  });
}
