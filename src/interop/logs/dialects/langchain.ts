import { isObject, type Json, objectOf, objectsOf, own } from "../../../support/json.js";
import { asText, asWord } from "../records.js";
import type { Dialect } from "./all.js";

const ROLES = { human: "user", ai: "assistant", tool: "tool", function: "function", system: "system", chat: "" };

/** A message as `model_dump` writes it, in the `data` of a stored one, or in the `kwargs` of a serialised one. */
export const fromLangChain: Dialect = (message) => {
  const className = message.lc !== undefined && Array.isArray(message.id) ? message.id.at(-1) : undefined;
  const fields = [message.kwargs, message.data, message].find(isObject) ?? message;
  const role = own(ROLES, asWord(className ?? message.type).replace(/message(chunk)?$/, ""));
  if (role === undefined || (fields.content === undefined && fields.tool_calls === undefined)) return undefined;
  const extra = objectOf(fields.additional_kwargs);
  const parsedCalls = objectsOf([fields.tool_calls ?? null, fields.invalid_tool_calls ?? null]);
  const calls = parsedCalls.length > 0 ? parsedCalls : objectsOf(extra.tool_calls ?? extra.function_call);
  const ids = new Set(calls.map(({ id }) => id));
  // A provider's own block for a call stays in the content, beside its parsed twin.
  const isTwin = (block: Json) =>
    isObject(block) && asWord(block.type) !== "text" && ids.has(block.call_id ?? block.id ?? null);
  const asBlock = (block: Json): Json => (typeof block === "string" ? { type: "text", text: block } : block);
  const { content = "" } = fields;
  return {
    ...fields,
    type: "message",
    role: role || (asText(fields.role) ?? ""),
    content: Array.isArray(content) && role !== "tool" ? content.filter((one) => !isTwin(one)).map(asBlock) : content,
    tool_calls: calls,
    // Middleware marks what it writes in the user's name, such as a summary.
    ...(extra.lc_source !== undefined && { isSynthetic: true }),
  };
};
