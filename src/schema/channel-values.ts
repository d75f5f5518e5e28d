import { sum } from "../support/collections.js";
import type { Json, JsonObject, Scalar } from "../support/json.js";
import { canonical, elementsOf, isObject, keysIn, leavesOf, objectOf, own } from "../support/json.js";

/** Which values a channel's schema admits. It must have been `inlined`, since a reference admits anything here. */

/** How many different values fit. Infinity for free text and for numbers with no bounds: a number carries a price. */
export function countValues(schema: Json | undefined): number {
  if (!isObject(schema)) return Infinity;
  if (schema.const !== undefined) return 1;
  if (Array.isArray(schema.enum)) return schema.enum.length;
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) return sum(options.map(countValues));
  const { minimum, maximum, maxItems } = schema;
  const counts = typesOf(schema).map((type) => {
    if (type === "null" || type === "boolean") return type === "null" ? 1 : 2;
    if (type === "integer")
      return typeof minimum === "number" && typeof maximum === "number"
        ? Math.max(0, Math.floor(maximum - minimum) + 1)
        : Infinity;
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

/**
 * Whether the value is one of those that `countValues` counts. A schema alone lets more through: a key of one alternative
 * can hold anything in another, and so can a key that only `if` or `dependentSchemas` names.
 */
export function isCounted(schema: Json | undefined, value: Json): boolean {
  if (!isObject(schema)) return false;
  const listed = schema.const !== undefined ? [schema.const] : schema.enum;
  if (Array.isArray(listed)) return listed.some((one) => canonical(one) === canonical(value));
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) return options.some((option) => isCounted(option, value));
  const { minimum, maximum, maxItems } = schema;
  return typesOf(schema).some((type) => {
    if (type === "integer")
      return Number.isInteger(value) && Number(minimum) <= Number(value) && Number(value) <= Number(maximum);
    if (Array.isArray(value))
      return (
        type === "array" && value.length <= Number(maxItems) && value.every((item) => isCounted(schema.items, item))
      );
    if (!isObject(value)) return type === (value === null ? "null" : typeof value);
    return (
      type === "object" &&
      elementsOf(schema.required).every((key) => Object.hasOwn(value, String(key))) &&
      Object.entries(value).every(([key, inner]) => isCounted(own(objectOf(schema.properties), key), inner))
    );
  });
}

const typesOf = ({ type, nullable }: JsonObject) => [
  ...elementsOf(type),
  ...(nullable === true && type ? ["null"] : []),
];

/** Every value that the schema lists, at any depth. */
export function listedIn(schema: Json | undefined): Scalar[] {
  if (!isObject(schema)) return [];
  const listed = [...elementsOf(schema.const), ...elementsOf(schema.enum)];
  return [...leavesOf(listed), ...keysIn(listed), ...partsOf(schema).flatMap(listedIn)];
}

/** Whether some part of a message can be this whole number, as one of a range. */
export function isInRange(schema: Json | undefined, value: number): boolean {
  if (!isObject(schema)) return false;
  const isWithin = Number(schema.minimum) <= value && value <= Number(schema.maximum);
  return isWithin || partsOf(schema).some((part) => isInRange(part, value));
}

export const partsOf = ({ properties, items, anyOf, oneOf }: JsonObject) => [
  ...Object.values(objectOf(properties)),
  ...[items, anyOf, oneOf].flatMap(elementsOf),
];
