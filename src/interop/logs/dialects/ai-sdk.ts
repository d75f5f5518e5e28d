import { isObject, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { asText, parsed } from "../records.js";
import type { Dialect } from "./all.js";

/** The Vercel AI SDK's model messages, and its UI messages, in which one part holds a call and its result. */
export const fromAiSdk: Dialect = (message) => {
  const parts = objectsOf(message.parts ?? message.content);
  const older = parts.some(({ toolInvocation }) => toolInvocation) ? [] : objectsOf(message.toolInvocations);
  if (older.length === 0 && !parts.some(isOfTool)) return undefined;
  const { parts: _parts, content, ...rest } = message;
  const said = parts.length === 0 && typeof content === "string" ? [{ type: "text", text: content }] : [];
  return { ...rest, content: [...older.flatMap(invoked), ...parts.flatMap(blocksOf), ...said] };
};

const isOfTool = ({ toolCallId, toolInvocation, approvalId }: JsonObject) =>
  (toolCallId ?? toolInvocation ?? approvalId) !== undefined;

function blocksOf(part: JsonObject): JsonObject[] {
  if (!isOfTool(part)) return [part];
  // Whether a call was approved shows in its result.
  if (part.approvalId !== undefined) return [];
  if (part.state === undefined && part.type === "tool-call") return [callOf(part)];
  if (part.state !== undefined || !/^tool-(result|error)$/.test(asText(part.type) ?? ""))
    return invoked(isObject(part.toolInvocation) ? part.toolInvocation : part);
  const { type, value, reason } = objectOf(part.output);
  const isWrapped = /^((error-)?(text|json)|content|execution-denied)$/.test(asText(type) ?? "");
  const failed =
    part.isError === true ||
    part.type === "tool-error" ||
    (isWrapped && /^(error|execution)-/.test(asText(type) ?? ""));
  const content = isWrapped ? (value ?? reason) : (part.output ?? part.result ?? part.error);
  return [{ type: "tool_result", id: part.toolCallId ?? null, content: content ?? null, is_error: failed }];
}

function callOf({ type, toolCallId = null, toolName, input, args, rawInput }: JsonObject): JsonObject {
  const name = toolName ?? asText(type)?.replace(/^tool-/, "") ?? null;
  return { type: "tool_use", id: toolCallId, name, arguments: parsed(input ?? args ?? rawInput) ?? {} };
}

function invoked(part: JsonObject): JsonObject[] {
  const failed = part.state === "output-error" || part.state === "output-denied";
  const content = part.output ?? part.result ?? part.errorText;
  const result = { type: "tool_result", id: part.toolCallId ?? null, content: content ?? null, is_error: failed };
  return content === undefined && !failed ? [callOf(part)] : [callOf(part), result];
}
