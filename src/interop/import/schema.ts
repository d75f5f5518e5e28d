import { dereferenced } from "../../schema/references.js";
import { isOfType } from "../../schema/schema.js";
import { unique } from "../../support/collections.js";
import { canonical, isObject, type Json, type JsonObject, objectOf, objectsOf, own } from "../../support/json.js";
import { isTrue, textOf, textsOf } from "./loose.js";

const MAX_DEPTH = 6;
const MAX_NODES = 400;
const MAX_PARTS = 100;
const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const OTHER_SPELLINGS = {
  str: "string",
  int: "integer",
  float: "number",
  bool: "boolean",
  list: "array",
  dict: "object",
};
const NUMBERS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];

/**
 * Any dialect of JSON Schema as one that stands alone and compiles. What is broken, remote, circular or very deep is
 * left out, so the result admits at least what the original did.
 */
export function usableSchema(schema: Json | undefined, document: Json | undefined = schema): JsonObject {
  let nodes = 0;
  const convert = (given: Json | undefined, depth: number): JsonObject => {
    const node = typeof given === "string" ? { type: given } : flattened(given, document);
    const kept = constraintsOf(node);
    if (depth >= MAX_DEPTH || (depth > 0 && ++nodes > MAX_NODES)) return kept;
    const inner = (child: Json | undefined) => convert(child, depth + 1);
    if (isObject(node.properties)) {
      const named = Object.entries(node.properties).filter(([name]) => isKey(name));
      kept.properties = Object.fromEntries(named.map(([name, child]) => [name, inner(child)]));
    }
    // OpenAPI requires a `readOnly` field in replies alone.
    const isSent = (name: string) => !isTrue(flattened(own(objectOf(node.properties), name), document).readOnly);
    const required = unique(textsOf(node.required)).filter(isKey).filter(isSent);
    if (required.length > 0) kept.required = required;
    if (isObject(node.items) && !node.prefixItems) kept.items = inner(node.items);
    const alternatives = node.anyOf ?? node.oneOf;
    if (Array.isArray(alternatives) && alternatives.length > 0) kept.anyOf = alternatives.map(inner);
    const isOpen = node.additionalProperties || node.patternProperties || node.unevaluatedProperties || node.$ref;
    if (isOpen && (depth === 0 || kept.properties)) kept.additionalProperties = true;
    // With `allOf` merged and deep parts left out, it may forbid more than it did, so only a plain object keeps it.
    else if (depth > 0 && objectOf(given).additionalProperties === false && kept.properties && !kept.anyOf)
      kept.additionalProperties = false;
    return kept;
  };
  return convert(schema, 0);
}

/** A system's file cannot hold the one key that JavaScript treats specially. */
export const isKey = (name: string) => name !== "__proto__";

/** Merges `allOf`. All of its levels share one budget, since each part may lead back to the whole. */
function flattened(value: Json | undefined, document: Json | undefined, budget = { parts: MAX_PARTS }): JsonObject {
  const { allOf, ...node } = dereferenced(value, document);
  if (!allOf) return node;
  budget.parts -= objectsOf(allOf).length;
  if (budget.parts < 0) return { ...node, additionalProperties: true };
  const parts = [...objectsOf(allOf).map((part) => flattened(part, document, budget)), node];
  const merged: JsonObject = Object.assign({}, ...parts, { required: parts.flatMap((part) => textsOf(part.required)) });
  if (budget.parts < 0) merged.additionalProperties = true;
  if (merged.properties) merged.properties = Object.assign({}, ...parts.map((part) => objectOf(part.properties)));
  return merged;
}

function constraintsOf(node: JsonObject): JsonObject {
  const kept: JsonObject = {};
  const named = textsOf(node.type).map((type) => own(OTHER_SPELLINGS, type.toLowerCase()) ?? type.toLowerCase());
  const isNullable = isTrue(node.nullable ?? node["x-nullable"]);
  const types = unique(isNullable ? [...named, "null"] : named);
  if (named.length > 0 && types.every((type) => TYPES.includes(type)))
    kept.type = types.length > 1 ? types : types.join();
  for (const key of ["description", "format"]) if (textOf(node[key])) kept[key] = textOf(node[key]) ?? "";
  for (const key of NUMBERS) if (typeof node[key] === "number") kept[key] = node[key];
  for (const key of COUNTS) if (Number.isInteger(node[key]) && Number(node[key]) >= 0) kept[key] = Number(node[key]);
  const choices = node.const === undefined ? node.enum : [node.const];
  if (Array.isArray(choices) && choices.length > 0 && choices.every((choice) => mayBeOf(types, choice))) {
    kept.enum = unique(isNullable ? [...choices, null] : choices, canonical);
  }
  if (typeof node.pattern === "string" && compiles(node.pattern)) kept.pattern = node.pattern;
  // A default that is text may be a credential.
  if (typeof node.default === "number" || typeof node.default === "boolean") kept.default = node.default;
  return kept;
}

/** `{type: string, enum: [1, 2]}` admits nothing, and a tool that nobody can call would be proved harmless. */
function mayBeOf(types: readonly string[], choice: Json): boolean {
  return types.length === 0 || typeof choice === "object" || isOfType(choice, types);
}

function compiles(pattern: string): boolean {
  try {
    // Written as /…/flags, it compiles but matches nothing that was meant.
    return new RegExp(pattern, "u") && !/^\/.*\/[a-z]*$/.test(pattern);
  } catch {
    return false;
  }
}

/** Every argument that a usable schema names, in whichever alternative, and whether it may take others. */
export function argumentsOf(schema: JsonObject): { properties: JsonObject; required: string[]; isOpen: boolean } {
  const alternatives = objectsOf(schema.anyOf).map(argumentsOf);
  const required = textsOf(schema.required);
  const loose = [...required, ...alternatives.flatMap(({ properties }) => Object.keys(properties))];
  const namesAny = isObject(schema.properties) || loose.length > 0;
  return {
    properties: { ...Object.fromEntries(loose.map((name) => [name, {}])), ...objectOf(schema.properties) },
    required,
    isOpen: !namesAny || schema.additionalProperties === true,
  };
}
