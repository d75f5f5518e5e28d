import { targetOf } from "../../schema/references.js";
import { isObject, type Json, type JsonObject, objectOf } from "../../support/json.js";

const HOLD_SCHEMAS = [
  "items",
  "prefixItems",
  "additionalProperties",
  "anyOf",
  "oneOf",
  "allOf",
  "not",
  "if",
  "then",
  "else",
];
const HOLD_NAMED_SCHEMAS = ["properties", "patternProperties", "$defs", "definitions"];
const ONLY_FOR_REFERENCES = ["$defs", "definitions", "$schema", "$id", "$anchor"];
/** Definitions that use each other twice over would otherwise double the schema at every level. */
const MAX_REFERENCE_DEPTH = 6;

/** Changes every schema inside this one, innermost first, and then this one. A property's name is never a keyword. */
export function mapSchema(schema: JsonObject, change: (node: JsonObject) => JsonObject): JsonObject {
  return change(mapChildren(schema, (child) => mapSchema(child, change)));
}

/** Replaces each reference by its target, so that the schema can sit inside another. A cycle becomes "anything". */
export function inlineReferences(root: JsonObject): JsonObject {
  const inline = (node: JsonObject, within: string[]): JsonObject => {
    const { $ref: reference, ...rest } = omit(node, ONLY_FOR_REFERENCES);
    const inlined = mapChildren(rest, (child) => inline(child, within));
    if (typeof reference !== "string" || within.includes(reference) || within.length > MAX_REFERENCE_DEPTH)
      return inlined;
    return { ...inline(objectOf(targetOf(reference, root)), [...within, reference]), ...inlined };
  };
  return inline(root, ["#"]);
}

export function omit(node: JsonObject, keywords: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(node).filter(([keyword]) => !keywords.includes(keyword)));
}

export function hasType(node: JsonObject, type: string): boolean {
  return [node.type].flat().includes(type);
}

function mapChildren(node: JsonObject, change: (child: JsonObject) => JsonObject): JsonObject {
  const each = (value: Json): Json =>
    Array.isArray(value) ? value.map(each) : isObject(value) ? change(value) : value;
  return mapValues(node, (value, keyword) => {
    if (HOLD_NAMED_SCHEMAS.includes(keyword) && isObject(value)) return mapValues(value, each);
    return HOLD_SCHEMAS.includes(keyword) ? each(value) : value;
  });
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
