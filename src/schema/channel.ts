import { perObject } from "../support/collections.js";
import type { Json, JsonObject, Scalar } from "../support/json.js";
import { canonical, elementsOf, isObject, objectOf, parseJson } from "../support/json.js";
import { countValues, isCounted, partsOf } from "./channel-values.js";
import { isKeyword, misfitOf, schemaFaultOf } from "./fit.js";
import { resolve, type Signature } from "./schema.js";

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
  if (!says) return "it has no type, enum or const";
  return schemaFaultOf(asSignature(schema))?.replace(/^properties\.value\./, "");
}

/** A key that JSON Schema ignores. A misspelt `enum` leaves a channel open to any text. */
export function strayKeyIn(schema: Json | undefined): string | undefined {
  if (!isObject(schema)) return undefined;
  const stray = Object.keys(schema).find((key) => !isKeyword(key) && !key.startsWith("x-"));
  return stray ?? partsOf(schema).map(strayKeyIn).find(Boolean);
}

/** The schema with its references written out, as generated schemas have one for each enum. Deeper ones admit anything. */
export const inlined = perObject((root: JsonObject): JsonObject => {
  const inline = (given: Json, left: number): JsonObject => {
    const depth = left - Number(isObject(given) && given.$ref !== undefined);
    if (depth < 0) return {};
    const { properties, items, anyOf, oneOf, ...rest } = resolve(asSignature(root), given);
    const each = (part: Json) => inline(part, depth);
    const options = anyOf ?? oneOf;
    return {
      ...rest,
      // So that each part can be checked alone.
      ...(root.$defs && { $defs: root.$defs }),
      ...(root.definitions && { definitions: root.definitions }),
      ...(isObject(properties) && {
        properties: Object.fromEntries(Object.entries(properties).map(([key, part]) => [key, each(part)])),
      }),
      ...(isObject(items) && { items: each(items) }),
      ...(Array.isArray(options) && { anyOf: options.map(each) }),
    };
  };
  return inline(root, 3);
});

export function fitsChannel(schema: JsonObject, value: Json): boolean {
  const fits = misfitOf(asSignature(schema), { value }) === undefined;
  const plain = inlined(schema);
  return fits && (!Number.isFinite(countValues(plain)) || isCounted(plain, value));
}

/** A message in its one spelling, so that spaces and the order of keys carry nothing. Undefined if it does not fit. */
export function spelledFor(schema: JsonObject, message: Json): string | undefined {
  const readings = typeof message === "string" ? [message, parseJson(message), message.trim()] : [message];
  const value = readings.find((one) => one !== undefined && fitsChannel(schema, one));
  return value === undefined ? undefined : typeof value === "string" ? value : canonical(value);
}

/** A message that fits, made of the offered values wherever they do. */
export const messageFor = (schema: JsonObject, offered: readonly Json[]) => partFor(inlined(schema), offered);

function partFor(schema: Json | undefined, offered: readonly Json[]): Json {
  if (!isObject(schema)) return offered[0] ?? "";
  if (isObject(schema.properties))
    return Object.fromEntries(Object.entries(schema.properties).map(([key, inner]) => [key, partFor(inner, offered)]));
  if (schema.type === "array") return [partFor(schema.items, offered)];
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
export const canHold = (schema: JsonObject | undefined, value: Scalar) => partHolds(schema && inlined(schema), value);

function partHolds(schema: Json | undefined, value: Scalar): boolean {
  if (!isObject(schema)) return true;
  const parts = [...Object.values(objectOf(schema.properties)), ...elementsOf(schema.items)];
  if (parts.length > 0) return parts.some((part) => partHolds(part, value));
  // A text can spell a number.
  return fitsChannel(schema, value) || fitsChannel(schema, String(value));
}
