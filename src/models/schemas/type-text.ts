import { elementsOf, type Json, objectOf } from "../../support/json.js";

/** One of our own answer schemas as a TypeScript type. Bounds are left out: an answer that breaks one goes back with the reason. */
export function typeText(given: Json | undefined): string {
  const schema = objectOf(given);
  const shape = shapeOf(given);
  return typeof schema.description === "string" ? `${shape} /* ${schema.description} */` : shape;
}

function shapeOf(given: Json | undefined): string {
  const { anyOf, oneOf, enum: values, const: only, type, items, properties } = objectOf(given);
  const options = elementsOf(anyOf ?? oneOf ?? []).map(typeText);
  if (options.length > 0) return options.join(options.length > 3 ? "\n| " : " | ");
  if (values ?? only)
    return elementsOf(values ?? only)
      .map((value) => JSON.stringify(value))
      .join(" | ");
  if (type === "array") return typeText(items).includes(" ") ? `(${typeText(items)})[]` : `${typeText(items)}[]`;
  if (type !== "object") return elementsOf(type).join(" | ");
  return `{${Object.entries(objectOf(properties))
    .map(([key, value]) => `${key}: ${typeText(value)}`)
    .join(", ")}}`;
}
