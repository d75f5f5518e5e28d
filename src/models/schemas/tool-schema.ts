import { unique } from "../../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, objectOf } from "../../support/json.js";
import { hasType, inlineReferences, mapSchema, omit } from "./walk.js";

/** Neither vendor takes these at the root of a tool's parameters. */
const NOT_AT_ROOT = ["anyOf", "oneOf", "allOf", "not", "enum", "const"];

/** The names of all properties, at any depth. */
export function propertyNames(schema: JsonObject): string[] {
  const names: string[] = [];
  mapSchema(schema, (node) => {
    names.push(...Object.keys(objectOf(node.properties)), ...elementsOf(node.required).filter(isText));
    return node;
  });
  return unique(names);
}

/**
 * A tool's parameters as every vendor accepts them, with properties renamed as `names` says. It may allow more than the
 * original, which the gate still holds each call to.
 */
export function toolSchema(original: JsonObject, names: ReadonlyMap<string, string>): JsonObject {
  // A reference may lead through a name that changes, or to properties that have to move to the root.
  const mustInline = names.size > 0 || ["$ref", ...NOT_AT_ROOT].some((keyword) => keyword in original);
  const whole = mustInline ? inlineReferences(original) : omit(original, ["$schema"]);
  return withPlainRoot(mapSchema(whole, (node) => withItems(renamed(node, names))));
}

/** The same value with its keys renamed, at any depth. */
export function renameKeys(value: JsonObject, names: ReadonlyMap<string, string>): JsonObject {
  const within = (inner: Json): Json =>
    Array.isArray(inner) ? inner.map(within) : isObject(inner) ? renameKeys(inner, names) : inner;
  if (names.size === 0) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [names.get(key) ?? key, within(inner)]));
}

const isText = (value: Json): value is string => typeof value === "string";

function renamed(node: JsonObject, names: ReadonlyMap<string, string>): JsonObject {
  if (names.size === 0) return node;
  const properties = Object.entries(objectOf(node.properties)).map(([name, schema]) => {
    const wire = names.get(name);
    // Descriptions and the gate's refusals still use the real name.
    return wire ? [wire, withNote(objectOf(schema), `Stands for ${JSON.stringify(name)}.`)] : [name, schema];
  });
  return {
    ...node,
    ...(isObject(node.properties) && { properties: Object.fromEntries(properties) }),
    ...(Array.isArray(node.required) && { required: node.required.map((name) => names.get(String(name)) ?? name) }),
  };
}

/** OpenAI wants `items` on every array, and Anthropic wants a tuple in the 2020 dialect. */
function withItems(node: JsonObject): JsonObject {
  if (Array.isArray(node.items)) return { ...omit(node, ["additionalItems"]), prefixItems: node.items, items: {} };
  return hasType(node, "array") && !isObject(node.items) ? { ...node, items: {} } : node;
}

/** Offers the properties of every alternative side by side, and says in words how they combine. */
function withPlainRoot(root: JsonObject): JsonObject {
  const plain = { properties: {}, ...omit(root, NOT_AT_ROOT), type: "object" };
  const rest = Object.entries(root).filter(([keyword]) => NOT_AT_ROOT.includes(keyword));
  if (rest.length === 0) return plain;

  const partsOf = (keyword: string) => elementsOf(root[keyword]).filter(isObject).map(withPlainRoot);
  const always = [plain as JsonObject, ...partsOf("allOf")];
  const offered = [...always, ...partsOf("anyOf"), ...partsOf("oneOf")].flatMap(({ properties }) =>
    Object.entries(objectOf(properties)),
  );
  const properties = unique(offered.map(([name]) => name)).map((name) => {
    const forms = new Map(offered.flatMap(([one, form]) => (one === name ? [[JSON.stringify(form), form]] : [])));
    return [name, forms.size === 1 ? [...forms.values()][0] : { anyOf: [...forms.values()] }];
  });
  const required = unique(always.flatMap((part) => elementsOf(part.required)));
  const note = `The arguments must also fit ${JSON.stringify(Object.fromEntries(rest))}`;
  return withNote({ ...plain, properties: Object.fromEntries(properties), required }, note);
}

function withNote(node: JsonObject, note: string): JsonObject {
  return { ...node, description: [node.description, note].filter(Boolean).join(" ") };
}
