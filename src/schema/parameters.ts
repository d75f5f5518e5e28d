import { memoize, perObject, unique } from "../support/collections.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject } from "../support/json.js";
import { defaultsOf, hasDefaults } from "./arguments.js";
import { placeOf } from "./places.js";
import type { Signature } from "./schema.js";
import { elementSchema, isOfType, typesIn } from "./schema.js";

export { type Parameter, parametersOf, resolve } from "./schema.js";

/** What the schema lets one value of an argument be. For a list, this is about its elements. */
export type Shape = {
  isList: boolean;
  /** One call can give it several values though it is no list, as when it lies inside one. */
  isRepeated: boolean;
  /** Absent when any type will do. Never holds "null", which counts as no value. */
  types?: string[];
  choices?: Json[];
  min?: number;
  max?: number;
  schema: JsonObject;
};

export function shapeOf(tool: Signature, arg: string): Shape {
  return shapes(tool)(arg);
}

const shapes = perObject((tool: Signature) => memoize((arg: string) => readShape(tool, arg)));

function readShape(tool: Signature, arg: string): Shape {
  const place = placeOf(tool, arg);
  const shape = { ...shapeIn(tool, place?.schema ?? {}), isRepeated: place?.isRepeated ?? false };
  // Nothing checks a default against its own schema, and the tool uses it all the same.
  const widest = defaultsOf(tool, arg).reduce(widened, shape);
  return hasDefaults(tool) && widest.choices?.some(isObject) ? { ...widest, choices: undefined } : widest;
}

function widened({ types, choices, min, max, ...rest }: Shape, fallback: Json): Shape {
  const values = elementsOf(fallback);
  const numbers = values.every((value) => typeof value === "number") ? values : [-Infinity, Infinity];
  const finite = (bound: number) => (Number.isFinite(bound) ? bound : undefined);
  return {
    ...rest,
    isRepeated: rest.isRepeated || values.length > 1,
    types:
      types && unique([...types, ...values.filter((value) => !isOfType(value, types)).map((value) => typeof value)]),
    choices: choices && unique([...choices, ...values], canonical),
    min: finite(Math.min(min ?? -Infinity, ...numbers)),
    max: finite(Math.max(max ?? Infinity, ...numbers)),
  };
}

/** What one schema says, wherever it stands. */
export function shapeIn(tool: Signature, whole: JsonObject): Shape {
  const { isList, schema } = elementSchema(tool, whole);
  const types = typesIn(schema);
  const bound = (...limits: (Json | undefined)[]) =>
    types?.every((type) => type === "number" || type === "integer")
      ? limits.find((limit) => typeof limit === "number")
      : undefined;
  const listed = schema.const !== undefined ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;
  return {
    isList,
    isRepeated: false,
    types,
    choices: listed?.filter((choice) => choice !== null) ?? (types?.join() === "boolean" ? [true, false] : undefined),
    min: bound(schema.minimum, schema.exclusiveMinimum),
    max: bound(schema.maximum, schema.exclusiveMaximum),
    schema,
  };
}

/** Whether one call gives it at most one text, number or boolean. */
export function isSingle(shape: Shape): boolean {
  return !shape.isList && !shape.isRepeated && !canBe(shape, "array", "object");
}

export function canBe({ types }: Shape, ...wanted: string[]): boolean {
  return types === undefined || types.some((type) => wanted.includes(type));
}
