import { memoize, perObject, sum } from "../support/collections.js";
import { isObject, type JsonObject, own } from "../support/json.js";
import { type Layout, layoutOf } from "./layout.js";
import type { Signature } from "./schema.js";
import { branches, elementSchema, parametersOf, resolve, typesIn } from "./schema.js";

/** In a path, every key of an object whose schema lists none: `payouts.*.amount`. */
export const ANY_KEY = "*";

/** What an `arg` names: an argument, or something inside one. Lists on the way are looked into. */
export type ArgLocation = {
  name: string;
  keys: string[];
  parent?: ArgLocation;
  /** Whether the object that holds it must have it. */
  required: boolean;
  /** Binds every value that is found there. Empty where alternatives leave that open. */
  schema: JsonObject;
  isRepeated: boolean;
  layout: Layout;
};

/** Undefined if the tool has no such place. Where a name itself holds dots, the longest that fits wins. */
export function placeOf(tool: Signature, arg: string): ArgLocation | undefined {
  return places(tool)(arg);
}

const places = perObject((tool: Signature) => memoize((arg: string) => find(tool, undefined, arg)));

function find(tool: Signature, parent: ArgLocation | undefined, path: string): ArgLocation | undefined {
  const listed = [...(parent?.layout.keys ?? parametersOf(tool).keys())];
  const isFreeForm = parent?.layout.canBeObject && listed.length === 0;
  const keys = isFreeForm
    ? path.split(".", 1).filter(Boolean)
    : listed.filter((key) => key === path || path.startsWith(`${key}.`));
  for (const key of keys.sort((a, b) => b.length - a.length)) {
    const place = parent ? inside(tool, parent, key) : argument(tool, key);
    const found = key === path ? place : find(tool, place, path.slice(key.length + 1));
    if (found) return found;
  }
  return undefined;
}

function argument(tool: Signature, name: string): ArgLocation {
  const { required = false, schema = {} } = parametersOf(tool).get(name) ?? {};
  return { name, keys: [name], required, schema, isRepeated: false, layout: layoutOf(tool).inside(name) };
}

function inside(tool: Signature, parent: ArgLocation, key: string): ArgLocation {
  const { isList, schema: outer } = elementSchema(tool, parent.schema);
  // `properties` binds objects only, so it says nothing where a list or a text may stand in for one.
  const isBinding = typesIn(outer)?.join() === "object";
  const parts = [outer, ...branches(tool, outer.allOf)];
  const written = parent.layout.keys.has(key)
    ? parts.map(({ properties }) => (isObject(properties) ? own(properties, key) : undefined)).find(Boolean)
    : !outer.patternProperties && outer.additionalProperties;
  return {
    name: `${parent.name}.${key}`,
    keys: [...parent.keys, key],
    parent,
    required: parts.some(({ required }) => Array.isArray(required) && required.includes(key)),
    schema: isBinding ? resolve(tool, written) : {},
    isRepeated: parent.isRepeated || isList || !isBinding || isAnyKey(parent.layout, key),
    layout: parent.layout.inside(key),
  };
}

export function isAnyKey(holder: Layout, key: string): boolean {
  return key === ANY_KEY && holder.keys.size === 0;
}

/** The place and those that hold it, innermost first. */
export function lineageOf(place: ArgLocation | undefined): ArgLocation[] {
  const lineage: ArgLocation[] = [];
  for (let one = place; one; one = one.parent) lineage.push(one);
  return lineage;
}

/** Whether `inner` is `outer` or lies inside it. */
export function isWithin(tool: Signature, inner: string, outer: string): boolean {
  return inner === outer || lineageOf(placeOf(tool, inner)).some(({ name }) => name === outer);
}

const MAX_DEPTH = 8;
const MAX_PLACES = 2000;

/** How deep the schema is listed. Definitions that use each other can describe more places than could ever be. */
const depthOf = perObject((tool: Signature): number => {
  const below = (layout: Layout) => [...layout.keys].map((key) => layout.inside(key));
  let level = below(layoutOf(tool));
  for (let depth = 1, count = 0; depth < MAX_DEPTH; depth++) {
    count += sum(level.map(({ keys }) => keys.size));
    if (depth > 1 && count > MAX_PLACES) return depth;
    level = level.flatMap((layout) => (isMap(layout) ? [layout.inside(ANY_KEY)] : below(layout)));
  }
  return MAX_DEPTH;
});

function isMap(layout: Layout): boolean {
  return layout.keys.size === 0 && layout.inside(ANY_KEY).schemas.some(({ type, properties }) => type ?? properties);
}

/** The places that the schema describes directly inside this one. A schema that refers to itself is followed once. */
export function partsOf(tool: Signature, arg: string): readonly ArgLocation[] {
  return knownParts(tool)(arg);
}

const knownParts = perObject((tool: Signature) => memoize((arg: string) => findParts(tool, arg)));

function findParts(tool: Signature, arg: string): ArgLocation[] {
  const place = placeOf(tool, arg);
  if (!place || place.keys.length >= depthOf(tool)) return [];
  const { layout, parent } = place;
  if (lineageOf(parent).some((outer) => outer.layout === layout)) return [];
  return (isMap(layout) ? [ANY_KEY] : [...layout.keys]).flatMap((key) => {
    const part = placeOf(tool, `${arg}.${key}`);
    // Another place may have taken the name.
    return part?.parent?.name === arg ? [part] : [];
  });
}

/** The parts of a place if it can hold nothing besides them, and else none. */
export function wholePartsOf(tool: Signature, arg: string): readonly ArgLocation[] {
  const layout = placeOf(tool, arg)?.layout;
  const parts = layout?.isClosed ? partsOf(tool, arg) : [];
  return parts.length === layout?.keys.size ? parts : [];
}

/** The smallest places that together hold all that this one can. */
export function endsOf(tool: Signature, arg: string): string[] {
  const parts = wholePartsOf(tool, arg);
  return parts.length > 0 ? parts.flatMap(({ name }) => endsOf(tool, name)) : [arg];
}

/** Every `arg` that the schema describes, each before those inside it. */
export const pathsOf = perObject((tool: Signature): string[] => {
  const below = (arg: string): string[] => [arg, ...partsOf(tool, arg).flatMap(({ name }) => below(name))];
  return [...parametersOf(tool).keys()].flatMap(below);
});
