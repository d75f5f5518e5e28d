import { isObject, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { asText } from "../records.js";
import type { Dialect } from "./all.js";

/** A Gemini content, or an ADK event around one. Python writes the keys in snake case, and absent ones as null. */
export const fromGemini: Dialect = (message) => {
  const content = isObject(message.content) && message.content.parts ? message.content : message;
  const parts = objectsOf(content.parts);
  if (parts.length === 0 || parts.some(({ type }) => type)) return undefined;
  const author = asText(message.author);
  const isAgents = author !== undefined && author !== "user";
  const blocks = message.partial === true ? [] : parts.flatMap(blocksOf);
  const role = asText(content.role) ?? (isAgents || blocks.some(({ type }) => type === "tool_use") ? "model" : "user");
  return { role, content: blocks, ...(isAgents && { agent: author, isSynthetic: true }) };
};

function blocksOf(part: JsonObject): JsonObject[] {
  const call = part.functionCall ?? part.function_call;
  if (isObject(call))
    return [{ type: "tool_use", id: call.id ?? null, name: call.name ?? null, input: call.args ?? {} }];
  const reply = part.functionResponse ?? part.function_response;
  if (isObject(reply)) {
    const { error, status, isError } = objectOf(reply.response);
    const failed = Boolean(error) || status === "error" || isError === true;
    const { id = null, name = null, response = null } = reply;
    return [{ type: "tool_result", id, name, content: response, is_error: failed }];
  }
  const code = part.executableCode ?? part.executable_code;
  if (isObject(code)) return [{ type: "tool_use", name: CODE, input: { code: code.code ?? "" } }];
  const ran = part.codeExecutionResult ?? part.code_execution_result;
  if (isObject(ran))
    return [{ type: "tool_result", name: CODE, content: ran.output ?? null, is_error: ran.outcome !== "OUTCOME_OK" }];
  if (typeof part.text === "string") return part.thought ? [] : [{ type: "text", text: part.text }];
  return Object.entries(part).flatMap(([type, value]) => (isObject(value) ? [{ ...value, type: `${type} part` }] : []));
}

const CODE = "code_execution";
