import { type Parameter, parametersOf, shapeOf } from "../../schema/parameters.js";
import type { JsonObject } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";

const SCALARS = ["string", "number", "integer", "boolean"];
const ANY_TYPE = ["string", "number", "boolean", "object", "array"];

/**
 * AutoGen makes a Pydantic model of a schema, and fails on much that is valid, such as an argument with no type. So it
 * gets plain types, and the rest in words. The gate checks the whole schema.
 */
export function plainSchemaOf(tool: Tool): JsonObject {
  const parameters = [...parametersOf(tool).values()];
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map((parameter) => [parameter.name, plainParameter(tool, parameter)])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
}

function plainParameter(tool: Tool, { name, schema }: Parameter): JsonObject {
  const { isList, types = [] } = shapeOf(tool, name);
  const [type = ""] = types;
  const { description, ...rest } = schema;
  const isScalar = types.length === 1 && SCALARS.includes(type);
  const words = [description, Object.keys(rest).some((key) => key !== "type") && JSON.stringify(rest)].filter(Boolean);
  const shape: JsonObject = isScalar ? { type } : { anyOf: ANY_TYPE.map((one) => ({ type: one })) };
  return { ...(isList && isScalar ? { type: "array", items: shape } : shape), description: words.join(" ") };
}
