import { perObject } from "../support/collections.js";
import { isObject, type Json, type JsonObject } from "../support/json.js";
import { dereferenced } from "./references.js";

/** A tool, as far as this folder knows one. */
export type Signature = { parameters: JsonObject };

export type Parameter = { name: string; required: boolean; schema: JsonObject };

/** The tool's arguments, with local references followed. */
export const parametersOf = perObject((tool: Signature): ReadonlyMap<string, Parameter> => {
  const root = resolve(tool, tool.parameters);
  const always = [root, ...branches(tool, root.allOf)];
  const sometimes = [...branches(tool, root.anyOf), ...branches(tool, root.oneOf)];
  const required = always.flatMap((part) => (Array.isArray(part.required) ? part.required : []));
  const entries = (part: JsonObject) => Object.entries(isObject(part.properties) ? part.properties : {});
  return new Map([
    // A schema from one alternative does not bind the others, so nothing may be concluded from it.
    ...sometimes.flatMap(entries).map(([name]) => [name, { name, required: false, schema: {} }] as const),
    ...always
      .flatMap(entries)
      .map(
        ([name, schema]) => [name, { name, required: required.includes(name), schema: resolve(tool, schema) }] as const,
      ),
  ]);
});

/** Follows `$ref`s into the tool's own schema. */
export function resolve(tool: Signature, schema: Json | undefined): JsonObject {
  return dereferenced(schema, tool.parameters);
}

export function branches(tool: Signature, list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.map((branch) => resolve(tool, branch)) : [];
}

/** Reads "X or null" and "all of X", the ways in which generated schemas wrap an argument, as X. */
function unwrapped(tool: Signature, schema: JsonObject): JsonObject {
  const [only, ...others] = branches(tool, schema.anyOf ?? schema.oneOf ?? schema.allOf).filter(
    ({ type }) => type !== "null",
  );
  return only && others.length === 0 ? { ...only, ...schema } : schema;
}

export function typesIn({ type }: JsonObject): string[] | undefined {
  return type === undefined ? undefined : [type].flat().flatMap((name) => (name === "null" ? [] : [String(name)]));
}

/** Whether a text, number or boolean is of one of these JSON Schema types. */
export function isOfType(value: Json, types: readonly Json[]): boolean {
  return types.includes(typeof value) || (types.includes("integer") && Number.isInteger(value));
}

/** The schema that binds one value: of a list, that of its elements. */
export function elementSchema(tool: Signature, whole: JsonObject): { isList: boolean; schema: JsonObject } {
  const outer = unwrapped(tool, whole);
  const isList = typesIn(outer)?.join() === "array";
  return { isList, schema: isList ? unwrapped(tool, outer.prefixItems ? {} : resolve(tool, outer.items)) : outer };
}
