import { unescape as unescapePercent } from "node:querystring";
import { perObject, unique } from "../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, objectOf, own } from "../support/json.js";

/** The one reading of `$ref`, for the gate, the proofs, validation, import and the schemas that models are sent. */

const MAX_HOPS = 100;

/** The schema with what it refers to merged in, under its own keywords. A reference that leads nowhere stays. */
export function dereferenced(value: Json | undefined, document: Json | undefined, hops = 0): JsonObject {
  const schema = objectOf(value);
  const target = hops < MAX_HOPS ? targetOf(schema.$ref, document) : undefined;
  if (!isObject(target)) return schema;
  const { $ref: _reference, ...rest } = schema;
  const base = dereferenced(target, document, hops + 1);
  const merged = { ...base, ...rest };
  if (isObject(base.properties)) merged.properties = { ...base.properties, ...objectOf(rest.properties) };
  if (Array.isArray(base.required)) merged.required = unique([...base.required, ...elementsOf(rest.required)]);
  return merged;
}

/** What a reference names inside the document, by pointer, anchor or `$id`. Nothing is ever fetched. */
export function targetOf(reference: Json | undefined, document: Json | undefined): Json | undefined {
  if (typeof reference !== "string" || !isObject(document)) return undefined;
  const [base = "", fragment = ""] = reference.split("#");
  if (!/^(\/|$)/.test(fragment)) return namedIn(document).get(`#${fragment}`);
  // As in Ajv, `#/` is the whole document too.
  return (fragment === "/" ? [] : fragment.split("/").slice(1))
    .map((key) => unescapePercent(key).replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<Json | undefined>(
      (node, key) => (Array.isArray(node) ? node[Number(key)] : isObject(node) ? own(node, key) : undefined),
      base === "" ? document : namedIn(document).get(base),
    );
}

/** Every kind of reference that a validator follows from this schema. */
export function referencesOf({ $ref, $dynamicRef, $recursiveRef }: JsonObject): string[] {
  return textsAmong($ref, $dynamicRef, $recursiveRef);
}

const textsAmong = (...values: (Json | undefined)[]) => values.filter((value) => typeof value === "string");

const namedIn = perObject((document: JsonObject) => {
  const namesOf = ({ $id, $anchor, $dynamicAnchor }: JsonObject) => [
    ...textsAmong($id),
    ...textsAmong($anchor, $dynamicAnchor).map((anchor) => `#${anchor}`),
  ];
  return new Map([...schemasIn(document, [])].flatMap(({ schema }) => namesOf(schema).map((name) => [name, schema])));
});

export type Placed = { schema: JsonObject; path: readonly (string | number)[] };

const BY_NAME = new Set([
  "dependentSchemas",
  "dependencies",
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
]);
const DATA = new Set(["const", "default", "enum", "example", "examples"]);

/** Every schema that is written inside this one, and itself. */
export function* schemasIn(value: Json, path: Placed["path"]): Generator<Placed> {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* schemasIn(item, [...path, index]);
  if (!isObject(value)) return;
  yield { schema: value, path };
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner !== "object" || DATA.has(key)) continue;
    if (!BY_NAME.has(key) || !isObject(inner)) yield* schemasIn(inner, [...path, key]);
    else for (const [name, named] of Object.entries(inner)) yield* schemasIn(named, [...path, key, name]);
  }
}
