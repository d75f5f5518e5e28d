import { perObject, sum } from "../support/collections.js";
import type { Json, JsonObject, Scalar } from "../support/json.js";
import { canonical, elementsOf, isObject, objectOf, own, parseJson } from "../support/json.js";
import { misfitOf, schemaFaultOf } from "./fit.js";
import type { Signature } from "./schema.js";

/** The schema of a message or a reply, read as the one argument of a tool, so that both are checked alike. */
const asSignature = perObject(
  ({ $defs, definitions, ...value }: JsonObject): Signature => ({
    parameters: {
      type: "object",
      properties: { value },
      required: ["value"],
      ...($defs && { $defs }),
      ...(definitions && { definitions }),
    },
  }),
);

export function channelFault(schema: JsonObject): string | undefined {
  const { properties, type, enum: choices, const: only, anyOf, oneOf, allOf, $ref } = schema;
  const says = [properties, type, choices, only, anyOf, oneOf, allOf, $ref].some((keyword) => keyword !== undefined);
  return says ? schemaFaultOf(asSignature(schema)) : "it has no type, enum or const";
}

export function fitsChannel(schema: JsonObject, value: Json): boolean {
  return misfitOf(asSignature(schema), { value }) === undefined;
}

/** A message in its one spelling, so that spaces and the order of keys carry nothing. Undefined if it does not fit. */
export function spelledFor(schema: JsonObject, message: Json): string | undefined {
  const readings = typeof message === "string" ? [message, parseJson(message), message.trim()] : [message];
  const value = readings.find((one) => one !== undefined && fitsChannel(schema, one));
  return value === undefined ? undefined : typeof value === "string" ? value : canonical(value);
}

/** How many different values fit. Infinity for free text and for numbers with no bounds: a number carries a price. */
export function countValues(schema: Json | undefined): number {
  if (!isObject(schema)) return Infinity;
  if (schema.const !== undefined) return 1;
  if (Array.isArray(schema.enum)) return schema.enum.length;
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) return sum(options.map(countValues));
  const { minimum, maximum, maxItems } = schema;
  const counts = elementsOf(schema.type).map((type) => {
    if (type === "null" || type === "boolean") return type === "null" ? 1 : 2;
    if (type === "integer")
      return typeof minimum === "number" && typeof maximum === "number" ? Math.floor(maximum - minimum) + 1 : Infinity;
    if (type === "array")
      return typeof maxItems === "number" && !schema.prefixItems
        ? (countValues(schema.items) + 1) ** maxItems
        : Infinity;
    const isClosed =
      isObject(schema.properties) &&
      !schema.additionalProperties &&
      !schema.patternProperties &&
      !schema.allOf &&
      !schema.unevaluatedProperties;
    if (type !== "object" || !isClosed || Object.keys(objectOf(schema.properties)).length === 0) return Infinity;
    const required = elementsOf(schema.required);
    if (required.some((key) => own(objectOf(schema.properties), String(key)) === undefined)) return Infinity;
    return Object.entries(objectOf(schema.properties)).reduce(
      (all, [key, inner]) => all * (countValues(inner) + Number(!required.includes(key))),
      1,
    );
  });
  return counts.length > 0 ? sum(counts) : Infinity;
}

/** A message that fits, made of the offered values wherever they do. */
export function messageFor(schema: Json | undefined, offered: readonly Json[]): Json {
  if (!isObject(schema)) return offered[0] ?? "";
  if (isObject(schema.properties))
    return Object.fromEntries(
      Object.entries(schema.properties).map(([key, inner]) => [key, messageFor(inner, offered)]),
    );
  if (schema.type === "array") return [messageFor(schema.items, offered)];
  const plain = [
    ...elementsOf(schema.const),
    ...elementsOf(schema.enum),
    ...elementsOf(schema.minimum),
    "done",
    true,
    1,
    null,
  ];
  return [...offered, ...plain].find((value) => fitsChannel(schema, value)) ?? null;
}

/** Whether some part of a message can be this value. */
export function canHold(schema: Json | undefined, value: Scalar): boolean {
  if (!isObject(schema)) return true;
  const parts = [...Object.values(objectOf(schema.properties)), ...elementsOf(schema.items)];
  return parts.length > 0 ? parts.some((part) => canHold(part, value)) : fitsChannel(schema, value);
}
