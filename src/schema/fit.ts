import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { memoize, perObject } from "../support/collections.js";
import { messageOf } from "../support/errors.js";
import { isLongInteger, markNumbers } from "../support/exact-numbers.js";
import { isObject, type Json, type JsonObject, leavesOf, objectOf, own } from "../support/json.js";
import { undeclaredIn, withValue } from "./arguments.js";
import { placeOf } from "./places.js";
import type { Signature } from "./schema.js";
import { parametersOf, resolve } from "./schema.js";
import { PatternTimeout, schemaPattern, timeLimited } from "./schema-pattern.js";

/** Why the arguments do not fit the tool, if they do not. A name that the schema does not list never fits. */
export function misfitOf(tool: Signature, args: JsonObject): string | undefined {
  const declared = parametersOf(tool);
  const undeclared = Object.keys(args).find((name) => !declared.has(name)) ?? undeclaredIn(tool, args);
  if (undeclared !== undefined) return `it has no argument "${undeclared}"`;
  const rounded = leavesOf(args).find((leaf) => typeof leaf === "number" && Math.abs(leaf) > Number.MAX_SAFE_INTEGER);
  if (rounded !== undefined) return `${rounded} may have lost digits, as it is beyond 2^53; give every digit, as text`;
  const [error] = errorsIn(tool, args);
  return error && explain(error);
}

/** Whether this value alone, whatever the other arguments are, keeps a call from fitting. */
export function misfitOfArgument(tool: Signature, arg: string, value: Json): boolean {
  const validate = plainArgumentsOf(tool)?.validators.get(arg);
  if (validate && !leavesOf(value).some(isLongInteger)) return !validate(value);
  const { keys = [arg], schema = {} } = placeOf(tool, arg) ?? {};
  // Inside alternatives, an error may come from one that the value was not meant for.
  if (keys.length > 1 && Object.keys(schema).length === 0) return false;
  const isAboutIt = ({ instancePath }: Misfit) =>
    instancePath.split("/").filter((key, index) => index === 1 || !/^\d*$/.test(key)).length >= keys.length;
  return errorsIn(tool, withValue(tool, {}, arg, value)).some(isAboutIt);
}

type Misfit = Pick<ErrorObject, "instancePath" | "message" | "params">;

/** Empty only if the arguments fit. What cannot be checked in time does not fit. */
function errorsIn(tool: Signature, args: JsonObject): Misfit[] {
  if (fitsOneByOne(tool, args)) return [];
  const validate = validatorOf(tool);
  const ofWhole = (message: string) => [{ instancePath: "", message, params: {} }];
  try {
    if (validate(args)) return [];
    const errors = validate.errors ?? ofWhole("does not fit the schema");
    const counted = withLongIntegers(args, errors, Number);
    return counted && validate(counted) ? [] : errors;
  } catch (error) {
    if (error instanceof PatternTimeout) return ofWhole("takes too long to check against a pattern");
    throw error;
  }
}

function fitsOneByOne(tool: Signature, args: JsonObject): boolean {
  const plain = plainArgumentsOf(tool);
  return (
    plain?.required.every((name) => own(args, name) !== undefined) === true &&
    Object.keys(args).every((name) => plain.validators.get(name)?.(args[name]))
  );
}

/**
 * A validator for each argument, if the schema says nothing about them together. Compiling is slow, and hundreds of
 * tools have only a few types of argument among them.
 */
const plainArgumentsOf = perObject(({ parameters }: Signature) => {
  const { type = "object", properties = {}, required = [], additionalProperties = false, ...rest } = parameters;
  const isApart =
    type === "object" &&
    typeof additionalProperties === "boolean" &&
    Object.keys(rest).every((key) => ["$schema", "description", "title"].includes(key));
  // Only the whole validator's caller is ready for a `url` that takes too long to check.
  if (
    !isApart ||
    !Array.isArray(required) ||
    !isPlain({ properties }) ||
    JSON.stringify(properties).includes('"format":"url"')
  )
    return undefined;
  const validators = Object.entries(objectOf(properties)).map(([name, property]) => {
    const { description: _description, title: _title, default: _default, ...schema } = objectOf(property);
    return [name, compile(JSON.stringify(schema))] as const;
  });
  return { required: required.map(String), validators: new Map(validators) };
});

/** The arguments for another program: a long integer is marked wherever the schema asks for a number. */
export function withMarkedIntegers(tool: Signature, args: JsonObject): JsonObject {
  const validate = validatorOf(tool);
  if (!leavesOf(args).some(isLongInteger) || validate(args)) return args;
  return withLongIntegers(args, validate.errors ?? [], (digits) => JSON.parse(markNumbers(digits))) as JsonObject;
}

/** An integer beyond 2^53 is held as its digits, and is a number wherever the schema asks for one. */
function withLongIntegers(args: JsonObject, errors: Misfit[], toNumber: (digits: string) => Json): Json | undefined {
  if (!leavesOf(args).some(isLongInteger)) return undefined;
  const wanted = new Set(errors.filter(({ params }) => /integer|number/.test(params.type)).map((e) => e.instancePath));
  const convert = (value: Json, at: string): Json => {
    if (typeof value !== "object" || !value) return wanted.has(at) && isLongInteger(value) ? toNumber(value) : value;
    if (Array.isArray(value)) return value.map((element, index) => convert(element, `${at}/${index}`));
    const below = (key: string) => `${at}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, convert(inner, below(key))]));
  };
  return convert(args, "");
}

/** Why the tool's `parameters` are no usable JSON Schema, if they are not. */
export function schemaFaultOf(tool: Signature): string | undefined {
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

export const isKeyword = (key: string) => [true, false].some((old) => key in ajvFor(old).RULES.keywords);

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
function lostArgumentOf(tool: Signature, isKnown: (key: string) => boolean): string | undefined {
  const declared = parametersOf(tool);
  const { required, ...root } = resolve(tool, tool.parameters);
  const stray = Object.keys(root).find((key) => !isKnown(key) && !key.startsWith("x-"));
  if (stray !== undefined && !root.properties && declared.size === 0) return `it has "${stray}", but no "properties"`;
  const lost = Array.isArray(required) ? required.find((name) => !declared.has(String(name))) : undefined;
  return lost === undefined ? undefined : `"${lost}" is required, but is not among its properties`;
}

const validatorOf = perObject((tool: Signature) => compile(JSON.stringify(tool.parameters)));

const compile = memoize((text: string): ValidateFunction => {
  const parameters: JsonObject = JSON.parse(text);
  // An asynchronous validator would return a promise, which reads as "valid". Two tools may share an `$id`.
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
  code: { optimize: false, regExp: schemaPattern },
};

const ajvFor = memoize((old: boolean) => {
  const ajv = formats.default(old ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS));
  // The library's own pattern for this format takes quadratic time.
  return ajv.addFormat("url", timeLimited(formats.default.get("url") as RegExp));
});

function isOldDraft({ $schema }: JsonObject): boolean {
  return typeof $schema === "string" && $schema.includes("draft-0");
}

function explain(error: Misfit | undefined): string {
  if (!error) return "it does not fit the schema";
  const allowed = error.params.allowedValues ? ` (${error.params.allowedValues.join(", ")})` : "";
  return `${error.instancePath.slice(1).replaceAll("/", ".") || "it"} ${error.message}${allowed}`;
}
