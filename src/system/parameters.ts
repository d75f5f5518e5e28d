import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { memoize, perObject, unique } from "../support/collections.js";
import { messageOf } from "../support/errors.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject } from "../support/json.js";
import { defaultsOf, hasDefaults, undeclaredIn, withValue } from "./arguments.js";
import type { Tool } from "./environment.js";
import { placeOf } from "./places.js";
import { elementSchema, parametersOf, resolve, typesIn } from "./schema.js";

export { type Parameter, parametersOf, resolve } from "./schema.js";

/** Why the arguments do not fit the tool, if they do not. A name that the schema does not list never fits. */
export function misfitOf(tool: Tool, args: JsonObject): string | undefined {
  const declared = parametersOf(tool);
  const undeclared = Object.keys(args).find((name) => !declared.has(name)) ?? undeclaredIn(tool, args);
  if (undeclared !== undefined) return `it has no argument "${undeclared}"`;
  const validate = validatorOf(tool);
  return validate(args) ? undefined : explain(validate.errors?.[0]);
}

/** Whether this value alone, whatever the other arguments are, keeps a call from fitting. */
export function misfitOfArgument(tool: Tool, arg: string, value: Json): boolean {
  const validate = validatorOf(tool);
  const { keys = [arg], schema = {} } = placeOf(tool, arg) ?? {};
  // Inside alternatives, an error may come from one that the value was not meant for.
  if (keys.length > 1 && Object.keys(schema).length === 0) return false;
  const isAboutIt = ({ instancePath }: ErrorObject) =>
    instancePath.split("/").filter((key, index) => index === 1 || !/^\d*$/.test(key)).length >= keys.length;
  return !validate(withValue(tool, {}, arg, value)) && (validate.errors ?? []).some(isAboutIt);
}

/** Why the tool's `parameters` are no usable JSON Schema, if they are not. */
export function schemaFaultOf(tool: Tool): string | undefined {
  const { $schema: _draft, ...schema } = tool.parameters;
  if (schema.type !== undefined && schema.type !== "object") return 'its type must be "object"';
  const ajv = ajvFor(isOldDraft(tool.parameters));
  try {
    if (!ajv.validateSchema(schema)) return explain(ajv.errors?.[0]);
    // Compiling is slow, so it waits for the first call unless it could fail.
    if (!isPlain(schema)) validatorOf(tool);
    return lostArgumentOf(tool, (key) => key in ajv.RULES.keywords);
  } catch (error) {
    return messageOf(error);
  }
}

/** A valid schema with only these keywords always compiles. */
const PLAIN_KEYWORDS = new Set(["type", "description", "title", "default", "required", "minimum", "maximum", "format"]);

function isPlain(schema: Json): boolean {
  const isPlainEntry = ([key, value]: [string, Json]) => {
    if (key === "properties") return isObject(value) && Object.values(value).every(isPlain);
    if (key === "enum") return Array.isArray(value) && value.length > 0;
    return key === "items" ? isPlain(value) : PLAIN_KEYWORDS.has(key);
  };
  return isObject(schema) && Object.entries(schema).every(isPlainEntry);
}

/** The gate refuses an argument that `properties` lacks. A tool that nobody can call would be proved harmless. */
function lostArgumentOf(tool: Tool, isKeyword: (key: string) => boolean): string | undefined {
  const declared = parametersOf(tool);
  const { required, ...root } = resolve(tool, tool.parameters);
  const stray = Object.keys(root).find((key) => !isKeyword(key) && !key.startsWith("x-"));
  if (stray !== undefined && !root.properties && declared.size === 0) return `it has "${stray}", but no "properties"`;
  const lost = Array.isArray(required) ? required.find((name) => !declared.has(String(name))) : undefined;
  return lost === undefined ? undefined : `"${lost}" is required, but is not among its properties`;
}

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

export function shapeOf(tool: Tool, arg: string): Shape {
  return shapes(tool)(arg);
}

const shapes = perObject((tool: Tool) => memoize((arg: string) => readShape(tool, arg)));

function readShape(tool: Tool, arg: string): Shape {
  const place = placeOf(tool, arg);
  const shape = { ...shapeIn(tool, place?.schema ?? {}), isRepeated: place?.isRepeated ?? false };
  // Nothing checks a default against its own schema, and the tool uses it all the same.
  const widest = defaultsOf(tool, arg).reduce(widened, shape);
  return hasDefaults(tool) && widest.choices?.some(isObject) ? { ...widest, choices: undefined } : widest;
}

function widened({ types, choices, min, max, ...rest }: Shape, fallback: Json): Shape {
  const values = elementsOf(fallback);
  const numbers = values.every((value) => typeof value === "number") ? values : [-Infinity, Infinity];
  const fits = (value: Json) =>
    types?.includes(typeof value) || (Number.isInteger(value) && types?.includes("integer"));
  const finite = (bound: number) => (Number.isFinite(bound) ? bound : undefined);
  return {
    ...rest,
    isRepeated: rest.isRepeated || values.length > 1,
    types: types && unique([...types, ...values.filter((value) => !fits(value)).map((value) => typeof value)]),
    choices: choices && unique([...choices, ...values], canonical),
    min: finite(Math.min(min ?? -Infinity, ...numbers)),
    max: finite(Math.max(max ?? Infinity, ...numbers)),
  };
}

/** What one schema says, wherever it stands. */
export function shapeIn(tool: Tool, whole: JsonObject): Shape {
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

const validatorOf = perObject((tool: Tool) => compile(JSON.stringify(tool.parameters)));

const compile = memoize((text: string): ValidateFunction => {
  const parameters: JsonObject = JSON.parse(text);
  // An asynchronous validator would return a promise, which reads as "valid".
  const { $schema: _draft, $id: _id, $async: _async, ...schema } = parameters;
  return ajvFor(isOldDraft(parameters)).compile(schema);
});

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  strictNumbers: true,
  logger: false,
  ownProperties: true,
  validateSchema: false,
  addUsedSchema: false,
  code: { optimize: false },
};

const ajvFor = memoize((old: boolean) => formats.default(old ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS)));

function isOldDraft({ $schema }: JsonObject): boolean {
  return typeof $schema === "string" && $schema.includes("draft-0");
}

function explain(error: ErrorObject | undefined): string {
  if (!error) return "it does not fit the schema";
  const allowed = error.params.allowedValues ? ` (${error.params.allowedValues.join(", ")})` : "";
  return `${error.instancePath.slice(1).replaceAll("/", ".") || "it"} ${error.message}${allowed}`;
}
