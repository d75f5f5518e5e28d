import { isObject, type Json, type JsonObject } from "../../support/json.js";
import type { Protocol } from "../endpoint.js";
import { hasType, inlineReferences, mapSchema, omit } from "./walk.js";

type Accepts = (keyword: string, value: Json) => boolean;

const SHAPE = ["type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const"];
const NOTES = ["description", "title"];
const BOUNDS = [
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "pattern",
];
const FORMATS: Json[] = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const NEVER_STRICT = ["allOf", "oneOf", "not", "prefixItems", "patternProperties", "if"];
/** llama.cpp rejects a grammar that repeats anything this often. */
const TOO_MANY_REPEATS = 2000;

const everywhere: Accepts = (keyword, value) =>
  SHAPE.includes(keyword) || NOTES.includes(keyword) || (keyword === "format" && FORMATS.includes(value));

const ACCEPTS: Record<Protocol, Accepts> = {
  responses: (keyword, value) => everywhere(keyword, value) || BOUNDS.includes(keyword),
  messages: (keyword, value) => everywhere(keyword, value) || (keyword === "minItems" && Number(value) <= 1),
  chat: (keyword, value) =>
    ["maxLength", "maxItems"].includes(keyword)
      ? Number(value) < TOO_MANY_REPEATS
      : ACCEPTS.responses(keyword, value) || NEVER_STRICT.includes(keyword),
};

/**
 * A schema as a protocol's JSON mode accepts it, or nothing where that would change its shape.
 * Servers that speak Chat Completions compile any schema to a grammar, so they get one that is not strict too.
 */
export function nativeSchema(
  original: JsonObject,
  protocol: Protocol,
): { schema: JsonObject; strict: boolean } | undefined {
  let strict = original.type === "object";
  const schema = mapSchema(inlineReferences(original), (given) => {
    const node = withAnyOf(given);
    strict &&= isStrict(node, protocol);
    return describeRest(node, ACCEPTS[protocol]);
  });
  return strict || protocol === "chat" ? { schema, strict } : undefined;
}

function withAnyOf(node: JsonObject): JsonObject {
  return node.oneOf && !node.anyOf ? { ...omit(node, ["oneOf"]), anyOf: node.oneOf } : node;
}

function isStrict(node: JsonObject, protocol: Protocol): boolean {
  if (NEVER_STRICT.some((keyword) => keyword in node)) return false;
  if (hasType(node, "array")) return isObject(node.items);
  if (!hasType(node, "object")) return ["type", "anyOf", "enum", "const"].some((keyword) => keyword in node);
  const required = Array.isArray(node.required) ? node.required : [];
  const names = isObject(node.properties) ? Object.keys(node.properties) : [];
  return (
    node.additionalProperties === false && (protocol === "messages" || names.every((name) => required.includes(name)))
  );
}

/** What cannot be enforced is still said. */
function describeRest(node: JsonObject, accepts: Accepts): JsonObject {
  const rest = Object.entries(node).filter(([keyword, value]) => !accepts(keyword, value));
  if (rest.length === 0) return node;
  const description = [node.description, JSON.stringify(Object.fromEntries(rest))].filter(Boolean).join(" ");
  const keywords = rest.map(([keyword]) => keyword);
  return { ...omit(node, keywords), description };
}
