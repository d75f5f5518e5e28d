import { schemaFaultOf } from "../../schema/fit.js";
import { type Placed, referencesOf, schemasIn, targetOf } from "../../schema/references.js";
import { isOfType } from "../../schema/schema.js";
import { elementsOf, isObject, type Json, type JsonObject } from "../../support/json.js";
import type { Tool } from "../environment.js";
import { LIMITS, tooMany } from "../files/limits.js";
import type { Path, Problem } from "../files/problems.js";

/** Why a tool's `parameters` cannot be used. A schema may be valid, and yet never finish or admit nothing. */
export function schemaProblemOf(at: Path, tool: Tool): Problem | undefined {
  const all = [...schemasIn(tool.parameters, at)];
  const fault = (cause: string) => `The parameters of ${tool.name} are no usable JSON Schema: ${cause}.`;
  const endless = endlessIn(all, tool.parameters);
  if (endless) return { ...endless, cause: fault(endless.cause) };
  const invalid = schemaFaultOf(tool);
  if (invalid) {
    const hint = "Write them as { type: object, properties: { NAME: { type: string } }, required: [NAME] }.";
    return { path: at, cause: fault(invalid), hint };
  }
  return all.flatMap(retypedChoiceIn)[0];
}

const SAME_VALUE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const SAME_VALUE_BY_NAME = ["dependentSchemas", "dependencies"];

/** A schema may refer to itself for a part of a value, as a tree does. For the same value, checking would not end. */
function endlessIn(all: readonly Placed[], root: JsonObject): Problem | undefined {
  const referring = all.filter(({ schema }) => referencesOf(schema).length > 0);
  if (referring.length === 0) return undefined;
  const sizes = new Map<JsonObject, number>();
  const sizeOf = (schema: Json | undefined, depth: number): number => {
    if (!isObject(schema)) return 0;
    if (depth > LIMITS.nesting) return Infinity;
    const known = sizes.get(schema);
    if (known !== undefined) return known;
    sizes.set(schema, Infinity);
    const parts = [
      ...referencesOf(schema).map((reference) => targetOf(reference, root)),
      ...SAME_VALUE.flatMap((key) => elementsOf(schema[key])),
      ...SAME_VALUE_BY_NAME.flatMap((key) => (isObject(schema[key]) ? Object.values(schema[key]) : [])),
    ];
    const size = parts.reduce<number>((total, part) => total + sizeOf(part, depth + 1), 1);
    sizes.set(schema, size);
    return size;
  };
  const worst = referring.find(({ schema }) => sizeOf(schema, 0) > LIMITS.subschemas);
  if (!worst) return undefined;
  const isLoop = sizeOf(worst.schema, 0) === Infinity;
  const cause = isLoop ? "this $ref never comes to an end" : tooMany("subschemas").cause.slice(0, -1).toLowerCase();
  return { path: worst.path, cause, hint: "Write the schema out. It may hold itself only in a property or an item." };
}

/** YAML reads `enum: [1, 2]` as numbers. Under `type: string` no call could give one, so the tool would seem harmless. */
function retypedChoiceIn({ schema, path }: Placed): Problem[] {
  const types = elementsOf(schema.type);
  const key = schema.const === undefined ? "enum" : "const";
  const fits = (choice: Json) => typeof choice === "object" || isOfType(choice, types);
  const choices = key === "const" ? [schema.const ?? null] : Array.isArray(schema.enum) ? schema.enum : [];
  const misfit = types.length > 0 ? choices.find((choice) => !fits(choice)) : undefined;
  if (misfit === undefined) return [];
  const cause = `No call can give the choice ${JSON.stringify(misfit)}, since the type is ${types.join(" or ")}.`;
  return [{ path: [...path, key], cause, hint: "Text needs quotes, and a number or true and false need none." }];
}
