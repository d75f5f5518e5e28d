import { groupBy, memoize, perObject, unique } from "../support/collections.js";
import { isObject, type Json, type JsonObject, objectOf } from "../support/json.js";
import { targetOf } from "./references.js";
import type { Signature } from "./schema.js";
import { resolve, typesIn } from "./schema.js";

/**
 * What a schema says of the objects in a value, over all of its alternatives and through any lists. It says where to
 * look, and binds nothing: a value may follow any one of the alternatives.
 */
export type Layout = {
  schemas: JsonObject[];
  /** The keys that `properties` lists. */
  keys: ReadonlySet<string>;
  /** The gate refuses any other key. */
  isClosed: boolean;
  canBeObject: boolean;
  /** What the tool uses if the value is left out. An empty text is no value. */
  fallback?: Json;
  inside(key: string): Layout;
};

export const layoutOf = perObject((tool: Signature): Layout => {
  // Equal schemas share a layout, so a schema that refers to itself has only so many.
  const shared = memoize((text: string) => read(tool, JSON.parse(text), of));
  const of = (schemas: Json[]): Layout => shared(`[${unique(schemas.map((schema) => JSON.stringify(schema)))}]`);
  return of([tool.parameters]);
});

function read(tool: Signature, schemas: Json[], of: (schemas: Json[]) => Layout): Layout {
  const forms = reachable(tool, schemas, (schema) => [...variantsIn(schema), ...elementsIn(schema)]);
  const listed = groupBy(
    forms.flatMap(({ properties }) => Object.entries(isObject(properties) ? properties : {})),
    ([key]) => key,
  );
  const others = forms.flatMap(({ additionalProperties, unevaluatedProperties, patternProperties }) =>
    [additionalProperties, unevaluatedProperties, ...valuesIn(patternProperties)].flatMap((schema) => schema || []),
  );
  const needsOthers = ({ required }: JsonObject) =>
    Array.isArray(required) && required.some((key) => !listed.has(String(key)));
  const ends = forms.filter((form) => variantsIn(form).length + elementsIn(form).length === 0);
  const isFreeForm = (form: JsonObject) =>
    !form.properties && (typesIn(form)?.includes("object") || Object.keys(form).length === 0);
  const mayHoldObjects = (form: JsonObject) => typesIn(form)?.some((type) => /object|array/.test(type)) ?? true;
  const insideListed = memoize((key: string) => of((listed.get(key) ?? []).map(([, schema]) => schema)));
  let insideOthers: Layout | undefined;
  return {
    schemas: schemas.map((schema) => resolve(tool, schema)),
    keys: new Set(listed.keys()),
    isClosed: listed.size > 0 && others.length === 0 && !forms.some(needsOthers) && !ends.some(isFreeForm),
    canBeObject:
      schemas.length === 0 || forms.some((form) => typesIn(form)?.includes("object")) || ends.some(mayHoldObjects),
    fallback: reachable(tool, schemas, variantsIn)
      .map((schema) => schema.default)
      .find((value) => value !== undefined && value !== null && value !== ""),
    inside(key) {
      if (listed.has(key)) return insideListed(key);
      insideOthers ??= of(others);
      return insideOthers;
    },
  };
}

function reachable(tool: Signature, schemas: Json[], next: (schema: JsonObject) => Json[]): JsonObject[] {
  const seen = new Set(schemas);
  const found: JsonObject[] = [];
  for (const written of seen) {
    if (written === false) continue;
    const schema = resolve(tool, written);
    found.push(schema);
    // A reference's own keywords would hide those of its target, and both hold.
    const target = targetOf(objectOf(written).$ref, tool.parameters);
    if (target !== undefined) seen.add(target);
    for (const more of next(schema)) seen.add(more);
  }
  return found;
}

function variantsIn(schema: JsonObject): Json[] {
  const parts = ["allOf", "anyOf", "oneOf", "then", "else"].flatMap((keyword) => schema[keyword] ?? []);
  return [...parts, ...valuesIn(schema.dependentSchemas), ...valuesIn(schema.dependencies).filter(isObject)];
}

function elementsIn(schema: JsonObject): Json[] {
  return ["items", "prefixItems", "additionalItems"].flatMap((keyword) => schema[keyword] ?? []);
}

function valuesIn(map: Json | undefined): Json[] {
  return isObject(map) ? Object.values(map) : [];
}
