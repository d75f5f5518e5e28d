import { perObject } from "../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, objectsOf, own } from "../support/json.js";
import { type Layout, layoutOf } from "./layout.js";
import { numberOf } from "./matcher.js";
import { ANY_KEY, type ArgLocation, isAnyKey, lineageOf, placeOf } from "./places.js";
import type { Signature } from "./schema.js";
import { elementSchema } from "./schema.js";

/** How a call's arguments are read. The gate, the hazards and the proofs all read them here, so that they agree. */

/** The values that the tool will use for `arg`: what the call gives it, or else its default. Lists are looked into. */
export function valuesOf(tool: Signature | undefined, args: JsonObject, arg: string): Json[] {
  // The gate asks this for every control and every earlier call, and a plain value that is given has no default in it.
  const given = arg.includes(".") ? undefined : own(args, arg);
  if (given !== undefined && typeof given !== "object") return [given];
  return givenValues(tool, tool ? withDefaults(tool, args) : args, arg);
}

/** The same, without defaults. */
export function givenValues(tool: Signature | undefined, args: JsonObject, arg: string): Json[] {
  return elementsOf(arg.includes(".") ? slotsOf(tool, args, arg) : own(args, arg));
}

/** Whether the call itself gives `arg` a value, in every element of any list on the way. */
export function isGiven(tool: Signature | undefined, args: JsonObject, arg: string): boolean {
  if (!arg.includes(".")) return elementsOf(own(args, arg)).length > 0;
  const slots = slotsOf(tool, args, arg);
  return slots.length > 0 && slots.every((slot) => elementsOf(slot).length > 0);
}

function slotsOf(tool: Signature | undefined, args: JsonObject, arg: string): Json[] {
  const place = tool && placeOf(tool, arg);
  if (place) return slotsAt(args, stepsTo(place));
  return slotsAt(args, Object.hasOwn(args, arg) ? [arg] : arg.split("."));
}

/** A key, or `null` for all keys. */
type Step = string | null;

const stepsTo = perObject((place: ArgLocation): readonly Step[] => lineageOf(place).reverse().map(stepTo));

function stepTo({ keys, parent }: ArgLocation): Step {
  const key = keys.at(-1) ?? "";
  return parent && isAnyKey(parent.layout, key) ? null : key;
}

/** One entry for each object that the path leads to, `null` where it lacks the key. */
function slotsAt(value: Json, steps: readonly Step[], depth = 0): Json[] {
  const step = steps[depth];
  if (step === undefined) return [value];
  if (Array.isArray(value)) return value.flatMap((element) => slotsAt(element, steps, depth));
  // A text where an object may stand is often short for that object, so it counts as each of its values.
  if (!isObject(value)) return [value];
  if (step === null) return Object.values(value).flatMap((inner) => slotsAt(inner, steps, depth + 1));
  return slotsAt(own(value, step) ?? null, steps, depth + 1);
}

export const hasDefaults = perObject((tool: Signature) => JSON.stringify(tool.parameters).includes('"default":'));

/** The arguments as the tool will read them. A `null` counts as left out, since many tools take it so. */
export function withDefaults(tool: Signature, args: JsonObject): JsonObject {
  return hasDefaults(tool) ? (filled(args, layoutOf(tool)) as JsonObject) : args;
}

function filled(value: Json, layout: Layout, inUse: readonly Layout[] = []): Json {
  if (Array.isArray(value)) return value.map((element) => filled(element, layout, inUse));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    [...new Set([...Object.keys(value), ...layout.keys])].flatMap((key) => {
      const [given, inner] = [own(value, key), layout.inside(key)];
      // A default that holds itself is filled in once.
      if ((given ?? null) === null && inner.fallback !== undefined && !inUse.includes(inner))
        return [[key, filled(inner.fallback, inner, [...inUse, inner])]];
      return given === undefined ? [] : [[key, filled(given, inner, inUse)]];
    }),
  );
}

/** What `arg` holds when it is left out, and when each of the objects around it is. */
export function defaultsOf(tool: Signature, arg: string): Json[] {
  const lineage = hasDefaults(tool) ? lineageOf(placeOf(tool, arg)) : [];
  return lineage.flatMap(({ layout }, depth) => {
    if (layout.fallback === undefined) return [];
    const steps = lineage.slice(0, depth).reverse().map(stepTo);
    return [elementsOf(slotsAt(filled(layout.fallback, layout, [layout]), steps))];
  });
}

/** The path of a key inside an argument that its schema leaves no room for. */
export function undeclaredIn(tool: Signature, args: JsonObject): string | undefined {
  const search = (value: Json, layout: Layout): string | undefined => {
    for (const object of objectsOf(value)) {
      for (const [key, inner] of Object.entries(object)) {
        if (layout.isClosed && !layout.keys.has(key)) return key;
        const found = typeof inner === "object" ? search(inner, layout.inside(key)) : undefined;
        if (found !== undefined) return `${key}.${found}`;
      }
    }
    return undefined;
  };
  for (const [name, value] of Object.entries(args)) {
    const found = typeof value === "object" ? search(value, layoutOf(tool).inside(name)) : undefined;
    if (found !== undefined) return `${name}.${found}`;
  }
  return undefined;
}

/** The keys inside `arg` that the caller chose, since the schema does not list them. They are data, as values are. */
export function freeKeysOf(tool: Signature, args: JsonObject, arg: string): string[] {
  const inside = (value: Json, layout: Layout | undefined): string[] =>
    objectsOf(value)
      .flatMap((object) => Object.entries(object))
      .flatMap(([key, inner]) => [...(layout?.keys.has(key) ? [] : [key]), ...inside(inner, layout?.inside(key))]);
  return inside(valuesOf(tool, args, arg), placeOf(tool, arg)?.layout);
}

/** The arguments with `arg` set to this wherever it has no value. Objects and lists on the way are made as needed. */
export function withValue(tool: Signature, args: JsonObject, arg: string, value: Json): JsonObject {
  const put = (holder: Json | undefined, [place, ...deeper]: readonly ArgLocation[]): Json => {
    if (!place) return holder ?? value;
    if (Array.isArray(holder)) return holder.map((element) => put(element, [place, ...deeper]));
    if (holder === undefined || holder === null) {
      const isList = place.parent && elementSchema(tool, place.parent.layout.schemas[0] ?? {}).isList;
      return put(isList ? [{}] : {}, [place, ...deeper]);
    }
    if (!isObject(holder)) return holder;
    const key = stepTo(place) ?? Object.keys(holder)[0] ?? ANY_KEY;
    return { ...holder, [key]: put(own(holder, key), deeper) };
  };
  const lineage = lineageOf(placeOf(tool, arg)).reverse();
  return lineage.length > 0 ? (put(args, lineage) as JsonObject) : { [arg]: value, ...args };
}

/** The arguments with each value of `arg` changed. Undefined takes it out. */
export function withChanged(
  tool: Signature,
  args: JsonObject,
  arg: string,
  change: (value: Json) => Json | undefined,
): JsonObject {
  const visit = (value: Json, [step, ...rest]: readonly Step[]): Json | undefined => {
    if (step === undefined) return change(value);
    if (Array.isArray(value)) return value.map((element) => visit(element, [step, ...rest]) ?? null);
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, inner]) => {
        const changed = step === null || step === key ? visit(inner, rest) : inner;
        return changed === undefined ? [] : [[key, changed]];
      }),
    );
  };
  const place = placeOf(tool, arg);
  return place ? (visit(args, stepsTo(place)) as JsonObject) : args;
}

/** The amounts in an argument, or undefined if it is omitted anywhere or holds anything else. */
export function amountsIn(args: JsonObject, arg: string, tool?: Signature): number[] | undefined {
  const amounts = valuesOf(tool, args, arg).map(numberOf);
  return isGiven(tool, args, arg) && amounts.every((amount) => amount !== undefined) ? amounts : undefined;
}
