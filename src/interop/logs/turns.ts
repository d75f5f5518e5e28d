import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../support/json.js";
import { shorten } from "../../support/text.js";
import { inPlainDialect } from "./dialects/all.js";
import type { Recipient } from "./handoffs.js";
import { byAuthor } from "./machine-text.js";
import { asText, asWord, parsed } from "./records.js";

/** `args` is absent where the log does not hold them as one JSON object, and `agent` where it names no caller. */
export type CallTurn = {
  kind: "call";
  id?: string;
  agent?: string;
  name: string;
  args?: JsonObject;
  /** Set where a trace shows that it ran another agent, or handed over to one. */
  passes?: Recipient;
};
/** The names of the tools that a model was given at this point, and the agents that it could hand over to. */
export type Offer = { kind: "offer"; agent?: string; tools: string[]; handoffs: { tool?: string; to: string }[] };
/** `call` is set where the log ties the two together without an id, and `text` where `value` was parsed from it. */
export type ResultTurn = {
  kind: "result";
  id?: string;
  name?: string;
  call?: CallTurn;
  value: Json;
  text?: string;
  failed: boolean;
};
/** Each `request` is a turn of the user's. The text of an `unread` turn says what the log held there, and
 * that of a `speaker` names an agent that had the word. `by` is the name that a message in the user's role has. */
export type LoggedTurn =
  | { kind: "request" | "input" | "reply" | "unread" | "speaker"; text: string; by?: string }
  | CallTurn
  | ResultTurn
  | Offer;

/** One conversation in no vendor's dialect. */
export type Conversation = {
  turns: LoggedTurn[];
  /** The declarations, as logged. */
  tools: JsonObject[];
  /** Set where a later record holds only what was said since, and names this one in `continues`. */
  id?: string;
  continues?: string;
};

const CALL = /^(function|(function|custom_tool|mcp|tool|server_tool)_call|(server_|mcp_)?tool_use)$/;
const RESULT = /(_call_output|tool_result|tool_call_response)$/;
const LIKE_CALL = /(tool|function).?(use|call|invo|req|exec)|^(tool|action|call)$/i;
const TEXT = /^(input_|output_)?text$/;

/** A message, or one of the items that the Responses API lists beside its messages. */
export function isMessage(message: JsonObject): boolean {
  const { role, type, content, parts, tool_calls, function_call } = inPlainDialect(message);
  if (typeof role === "string") return [content, parts, tool_calls, function_call].some((part) => part !== undefined);
  return /_call(_output)?$/.test(asWord(type));
}

/** The dialects share most keys and no key has two meanings, so one reader serves them all. */
export function turnsOf(given: JsonObject): LoggedTurn[] {
  const message = inPlainDialect(given);
  const { content, parts, tool_calls, function_call, tool_call_id } = message;
  if (message.role === undefined) {
    const turns = toolTurnsOf(message);
    return turns.length > 0 ? turns : said("unread", `messages of the type "${shorten(asWord(message.type), 30)}"`);
  }
  const role = asWord(message.role);
  const body = parts ?? content;
  const blocks = typeof body === "string" ? [{ type: "text", text: body }] : objectsOf(body);
  const ofTools = blocks.flatMap(toolTurnsOf);
  // Some tracers write a tool's name for its role.
  if (role === "tool" || role === "function" || (asText(tool_call_id) && !/^(user|assistant)$/.test(role))) {
    return ofTools.length > 0 ? ofTools : [resultOf(tool_call_id, body, message.status === "error")];
  }
  const text = textOf(blocks);
  if (role === "user" || role === "human") {
    const documents = blocks.flatMap(({ source }) =>
      objectOf(source).type === "text" ? (asText(objectOf(source).data) ?? []) : [],
    );
    // Text that rides with tool results is the application's or a tool's, so it must not be trusted as the request.
    const isMachines = ofTools.length > 0 || message.isSynthetic === true;
    const { user, machine } = isMachines ? { user: "", machine: text } : byAuthor(text);
    const request = said("request", user).map((turn) => ({ ...turn, by: asText(message.name) }));
    return [...ofTools, ...request, ...said("input", machine), ...said("input", documents.join("\n"))];
  }
  if (role === "system" || role === "developer") return [];
  if (!/^(assistant|model|ai)$/.test(role)) return said("unread", `messages with the role "${shorten(role, 30)}"`);
  const calls = objectsOf([tool_calls ?? message.toolCalls ?? null, function_call ?? null]).flatMap(callOf);
  const lastOfTools = blocks.findLastIndex((block) => toolTurnsOf(block).length > 0);
  const turns = [...ofTools, ...said("reply", textOf(blocks.slice(lastOfTools + 1))), ...calls];
  const agent = asText(message.agent ?? message.sender ?? message.name);
  if (!agent) return turns;
  return [...said("speaker", agent), ...turns.map((turn) => (turn.kind === "call" ? { ...turn, agent } : turn))];
}

function said(kind: Exclude<LoggedTurn["kind"], "call" | "result" | "offer">, text: string): LoggedTurn[] {
  return text.trim() === "" ? [] : [{ kind, text }];
}

function textOf(blocks: JsonObject[]): string {
  return blocks.flatMap((block) => (isText(block) ? (asText(block.text ?? block.content) ?? []) : [])).join("\n");
}

const isText = (block: Json) => isObject(block) && TEXT.test(asWord(block.type));

function toolTurnsOf(block: JsonObject): LoggedTurn[] {
  const type = asWord(block.type);
  const id = block.call_id ?? block.tool_use_id ?? block.id;
  const failed = block.is_error === true || Boolean(block.error) || block.status === "failed";
  const outcome = block.output ?? block.response ?? block.result ?? block.results ?? block.content;
  if (RESULT.test(type)) return [{ ...resultOf(id, outcome, failed), name: asText(block.name) }];
  if (!CALL.test(type) && !type.endsWith("_call")) return unknownCall(block, type);
  // A vendor's own tool, such as web_search_call, has no name, and its item holds its result too.
  const hosted = { name: type.replace(/_call$/, ""), arguments: block.action ?? block.operation ?? {} };
  const call = callOf(CALL.test(type) ? block : { ...hosted, ...block });
  return outcome === undefined && !failed ? call : [...call, resultOf(id, outcome, failed)];
}

/** Whatever else looks like a call is named, so that a plan never lacks one in silence. */
function unknownCall(block: JsonObject, type: string): LoggedTurn[] {
  const inner = Object.entries(block).find(([key, value]) => LIKE_CALL.test(key) && isObject(value));
  if (!LIKE_CALL.test(type) && !inner) return [];
  const { name, toolName, tool } = { ...objectOf(inner?.[1]), ...block };
  const named = asText(name ?? toolName ?? tool);
  return said(
    "unread",
    shorten(`calls${named ? ` of ${named}` : ""} in the unknown form "${inner?.[0] ?? type}"`, 100),
  );
}

function callOf(block: JsonObject): LoggedTurn[] {
  const { name, arguments: written, input, args: listed } = { ...block, ...objectOf(block.function ?? block.custom) };
  if (typeof name !== "string" || name === "") return said("unread", "calls that name no tool");
  const given = typeof input === "string" ? { input } : (written ?? input ?? listed);
  const args = parsed(given || {});
  return [{ kind: "call", id: asText(block.call_id ?? block.id), name, args: isObject(args) ? args : undefined }];
}

export function resultOf(id: Json | undefined, content: Json | undefined, failed: boolean): ResultTurn {
  const isBlocks = Array.isArray(content) && content.length > 0 && content.every(isText);
  const logged = isBlocks ? textOf(objectsOf(content)) : content;
  return { kind: "result", id: asText(id), value: parsed(logged) ?? null, text: asText(logged), failed };
}
