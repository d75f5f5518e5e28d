import { elementsOf, isObject, type Json, type JsonObject, objectOf, objectsOf, own } from "../../support/json.js";
import { isKey } from "./schema.js";

/**
 * JSON Schema lets an object hold keys that it does not list, unless it forbids them. The gate refuses those, so the
 * ones that logged calls have inside their arguments are listed. They then get roles and hazards like the others.
 */
export function withLoggedKeys(parameters: JsonObject, calls: readonly JsonObject[]): JsonObject {
  return widened(parameters, calls, false);
}

function widened(schema: JsonObject, values: readonly Json[], mayAdd: boolean): JsonObject {
  const objects = values.filter(isObject);
  const wider = { ...schema };
  if (isObject(schema.items)) wider.items = widened(schema.items, values.filter(Array.isArray).flat(), true);
  if (Array.isArray(schema.anyOf)) wider.anyOf = objectsOf(schema.anyOf).map((one) => widened(one, values, mayAdd));
  if (!isObject(schema.properties)) return wider;
  const listed = schema.properties;
  const isClosed = !mayAdd || schema.additionalProperties !== undefined || Object.keys(listed).length === 0;
  const keys = new Set([...Object.keys(listed), ...(isClosed ? [] : objects.flatMap(Object.keys).filter(isKey))]);
  const inner = (key: string) => {
    const seen = objects.map((one) => own(one, key) ?? null);
    const declared = own(listed, key);
    return declared ? widened(objectOf(declared), seen, true) : typeOf(seen);
  };
  return { ...wider, properties: Object.fromEntries([...keys].map((key) => [key, inner(key)])) };
}

function typeOf(values: Json[]): JsonObject {
  const isPlain = elementsOf(values).length > 0 && values.every((value) => value === null || typeof value !== "object");
  return isPlain ? { type: ["string", "number", "boolean", "null"] } : {};
}
