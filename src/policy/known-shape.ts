import { squash } from "../schema/matcher.js";
import { after, nameIn, valuesAt, without } from "../schema/paths.js";
import type { ResultShape } from "../schema/result-shape.js";
import { isUnknownShape } from "../schema/result-shape.js";
import type { Json } from "../support/json.js";
import { elementsOf, isObject, keysIn, leavesOf, objectsOf, parseJson } from "../support/json.js";

/** What is left of a result, if anything, and whether a part of it had to go. */
type Held = { value: Json | undefined; departs: boolean };

const NOTE = "Fields that no recorded result has were withheld, since they could hold a hidden one.";

/**
 * Takes out of a result whatever departs from its known shape and could hold a hidden field. Where no result is known,
 * that is prose, and the field's name in another place.
 */
export function heldToShape(result: Json, shape: ResultShape, hidden: readonly string[]): Held {
  const names = hidden.map((path) => squash(nameIn(path)));
  const quotesName = (text: string) =>
    /^\s*[[{]/.test(text) && keysIn(parseJson(text) ?? null).some((key) => names.includes(squash(key)));
  const couldHold = (value: Json) =>
    keysIn(value).length > 0 || leavesOf(value).some((leaf) => typeof leaf !== "boolean" && leaf !== "");
  const isProse = elementsOf(result).some((row) => !isObject(row) && couldHold(row));
  if (isProse) return { value: undefined, departs: true };
  if (isUnknownShape(shape)) {
    const left = without(result, hidden);
    const isMisplaced =
      keysIn(left).some((key) => names.includes(squash(key))) ||
      leavesOf(left).some((leaf) => quotesName(String(leaf)));
    // With no hidden field where it belongs, a table of cells or a text inside an envelope may be where it is.
    const lacksThem = hidden.every((path) => valuesAt(result, path).length === 0);
    const isNested = objectsOf(result).some((row) =>
      Object.values(row).some((field) => typeof field === "object" && couldHold(field)),
    );
    return isMisplaced || (lacksThem && isNested)
      ? { value: undefined, departs: true }
      : { value: result, departs: false };
  }

  let departs = false;
  const gone = () => {
    departs = true;
    return undefined;
  };
  const held = (value: Json, known: ResultShape, paths: readonly string[]): Json | undefined => {
    if (paths.includes("") || !couldHold(value)) return value;
    if (Array.isArray(value)) {
      const elements = value.map((element) => held(element, known, paths));
      return elements.includes(undefined) ? undefined : (elements as Json[]);
    }
    if (!isObject(value))
      return (known.isScalar || isUnknownShape(known)) && !quotesName(String(value)) ? value : gone();
    const entries = Object.entries(value).map(([key, field]) => {
      const inside = paths.flatMap((path) => after(key, path) ?? []);
      const inner = known.values ?? known.keys.get(key);
      if (inner) return [key, held(field, inner, inside)] as const;
      // A key may itself be the hidden value, so only a plain name with nothing in it stays.
      return [key, inside.includes("") || (!couldHold(field) && /^[a-z_]+$/i.test(key)) ? field : gone()] as const;
    });
    const kept = entries.filter((entry): entry is readonly [string, Json] => entry[1] !== undefined);
    if (kept.length === entries.length) return Object.fromEntries(kept);
    return kept.length === 0 ? undefined : { ...Object.fromEntries(kept), withheld: NOTE };
  };
  const value = held(result, shape, hidden);
  return { value, departs };
}
