import type { JsonObject } from "../../support/json.js";
import type { ToolSpec } from "../model.js";
import { hasType, inlineReferences, mapSchema, omit } from "./walk.js";

const MAX_REPLY_CHARS = 600;
const MAX_ARGUMENT_CHARS = 400;
const MAX_ITEMS = 10;
/** In llama.cpp a pattern or a format lifts the length limit, or fails to compile. The gate checks both anyway. */
const LEFT_OUT = ["pattern", "format", "description", "title", "examples", "default"];

/** One call or one reply. Whatever is open-ended gets a bound, so that a babbling model still has to close its JSON. */
export function actionSchema(tools: readonly ToolSpec[]): JsonObject {
  const calls = tools.map(({ name, parameters }) => {
    const args = { type: "object", properties: {}, additionalProperties: false, ...inlineReferences(parameters) };
    return closed({ tool: { type: "string", enum: [name] }, args: mapSchema(args, bound) });
  });
  const reply = closed({ reply: { type: "string", minLength: 1, maxLength: MAX_REPLY_CHARS } });
  // The vendors take no union at the root.
  return closed({ action: { anyOf: [...calls, reply] } });
}

function closed(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function bound(schema: JsonObject): JsonObject {
  const node = omit(schema, LEFT_OUT);
  if ("enum" in node || "const" in node) return node;
  const within = (most: number, minKeyword: string, maxKeyword: string): JsonObject => ({
    [maxKeyword]: Math.max(Number(node[minKeyword] ?? 0), Math.min(most, Number(node[maxKeyword] ?? most))),
  });
  return {
    ...node,
    ...(hasType(node, "string") && within(MAX_ARGUMENT_CHARS, "minLength", "maxLength")),
    ...(hasType(node, "array") && within(MAX_ITEMS, "minItems", "maxItems")),
    ...("properties" in node && { additionalProperties: node.additionalProperties ?? false }),
  };
}
