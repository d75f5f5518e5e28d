import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { memoize, perObject } from "../support/collections.js";
import { messageOf } from "../support/errors.js";
import { isObject, type Json, type JsonObject, own } from "../support/json.js";
import type { Tool } from "./environment.js";

/** Why the arguments do not fit the tool, if they do not. An argument that the schema does not name never fits. */
export function misfitOf(tool: Tool, args: JsonObject): string | undefined {
  const declared = parametersOf(tool);
  const undeclared = Object.keys(args).find((name) => !declared.has(name));
  if (undeclared !== undefined) return `it has no argument "${undeclared}"`;
  const validate = validatorOf(tool);
  return validate(args) ? undefined : explain(validate.errors?.[0]);
}

/** Whether this value alone, whatever the other arguments are, keeps a call from fitting. */
export function misfitOfArgument(tool: Tool, arg: string, value: Json): boolean {
  const validate = validatorOf(tool);
  const isAboutIt = ({ instancePath }: ErrorObject) => instancePath !== "";
  return !validate({ [arg]: value }) && (validate.errors ?? []).some(isAboutIt);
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

export type Parameter = { name: string; required: boolean; schema: JsonObject };

/** The tool's arguments, with local references followed. */
export const parametersOf = perObject((tool: Tool): ReadonlyMap<string, Parameter> => {
  const root = resolve(tool, tool.parameters);
  const always = [root, ...branches(tool, root.allOf)];
  const sometimes = [...branches(tool, root.anyOf), ...branches(tool, root.oneOf)];
  const required = always.flatMap((part) => (Array.isArray(part.required) ? part.required : []));
  const entries = (part: JsonObject) => Object.entries(isObject(part.properties) ? part.properties : {});
  return new Map([
    // A schema from one alternative does not bind the others, so nothing may be concluded from it.
    ...sometimes.flatMap(entries).map(([name]) => [name, { name, required: false, schema: {} }] as const),
    ...always
      .flatMap(entries)
      .map(
        ([name, schema]) => [name, { name, required: required.includes(name), schema: resolve(tool, schema) }] as const,
      ),
  ]);
});

/** What the schema lets one value of an argument be. For a list, this is about its elements. */
export type Shape = {
  isList: boolean;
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
  const outer = withoutNull(tool, parametersOf(tool).get(arg)?.schema ?? {});
  const isList = typesIn(outer)?.join() === "array";
  const schema = isList ? withoutNull(tool, outer.prefixItems ? {} : resolve(tool, outer.items)) : outer;
  const types = typesIn(schema);
  const bound = (...limits: (Json | undefined)[]) =>
    types?.every((type) => type === "number" || type === "integer")
      ? limits.find((limit) => typeof limit === "number")
      : undefined;
  const listed = schema.const !== undefined ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;
  return {
    isList,
    types,
    choices: listed?.filter((choice) => choice !== null) ?? (types?.join() === "boolean" ? [true, false] : undefined),
    min: bound(schema.minimum, schema.exclusiveMinimum),
    max: bound(schema.maximum, schema.exclusiveMaximum),
    schema,
  };
}

export function canBe({ types }: Shape, ...wanted: string[]): boolean {
  return types === undefined || types.some((type) => wanted.includes(type));
}

/** Follows `$ref`s into the tool's own schema. */
export function resolve(tool: Tool, schema: Json | undefined, hops = 0): JsonObject {
  if (!isObject(schema)) return {};
  const { $ref, ...rest } = schema;
  if (typeof $ref !== "string" || !$ref.startsWith("#") || hops > 16) return schema;
  const target = $ref
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<Json | undefined>((node, key) => (isObject(node) ? own(node, key) : undefined), tool.parameters);
  return { ...resolve(tool, target, hops + 1), ...rest };
}

function branches(tool: Tool, list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.map((branch) => resolve(tool, branch)) : [];
}

/** Reads "X or null", the way generated schemas spell an optional argument, as X. */
function withoutNull(tool: Tool, schema: JsonObject): JsonObject {
  const [only, ...others] = branches(tool, schema.anyOf ?? schema.oneOf).filter(({ type }) => type !== "null");
  return only && others.length === 0 ? { ...only, ...schema } : schema;
}

function typesIn({ type }: JsonObject): string[] | undefined {
  return type === undefined ? undefined : [type].flat().flatMap((name) => (name === "null" ? [] : [String(name)]));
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
