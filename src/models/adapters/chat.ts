import OpenAI from "openai";
import { z } from "zod";
import { isObject, type JsonObject } from "../../support/json.js";
import type { Endpoint } from "../endpoint.js";
import { Fault } from "../fault.js";
import type { Message, Reply, Usage } from "../model.js";
import { withoutReasoning } from "../reasoning.js";
import { readCalls } from "../tool-calls.js";
import type { Adapter, Connection, Request, Unusable } from "./adapter.js";
import { classify } from "./classify.js";
import { contextLengthAt } from "./context-length.js";
import { mayBeCut, wasPromptCut } from "./prompt-size.js";
import { type AssistantMessage, fromRaw, InputDetails, Tokens, toRaw } from "./raw.js";
import { clientOptions, receive } from "./transport.js";

const Part = z.object({ type: z.string(), text: z.string().optional(), refusal: z.string().optional() });

const ChatCall = z.looseObject({
  id: z.string().nullish(),
  function: z.object({ name: z.string().min(1), arguments: z.json().optional() }),
});

const Choice = z.object({
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
  native_finish_reason: z.string().nullish(),
  message: z
    .looseObject({
      content: z.union([z.string(), z.array(Part)]).nullish(),
      refusal: z.string().nullish(),
      tool_calls: z.array(ChatCall).nullish(),
    })
    .default({}),
});

const Completion = z.object({
  system_fingerprint: z.unknown().optional(),
  choices: z.array(Choice).nullish(),
  usage: z
    .object({
      prompt_tokens: Tokens,
      completion_tokens: Tokens,
      prompt_tokens_details: InputDetails,
    })
    .nullish(),
});
type Completion = z.infer<typeof Completion>;

const FINISHED = ["stop", "tool_calls", "eos", "eos_token", "end_turn", "stop_sequence"];
const BLOCKED = /content_filter|refusal|guardrail|safety|prohibited_content|blocklist|spii/i;
const MESSAGE_FIELDS = ["role", "content", "refusal", "tool_calls", "function_call", "annotations", "audio"];
const CALL_FIELDS = ["id", "type", "function", "index"];

type LimitField = "max_tokens" | "max_completion_tokens";

/** Chat Completions, as the many servers that imitate it speak it. */
export function connect(connection: Connection): Adapter {
  const client = new OpenAI({ ...clientOptions(connection), adminAPIKey: null, organization: null, project: null });
  // The older field comes first, because a server that lacks the newer one ignores it in silence.
  let limitField: LimitField = "max_tokens";

  const contextLength = contextLengthAt(connection);

  async function whyCut(completion: Completion, request: Request, signal: AbortSignal): Promise<string | undefined> {
    const usage = usageOf(completion);
    const isOllama = connection.endpoint.isOllama || completion.system_fingerprint === "fp_ollama";
    const length = isOllama ? await contextLength(signal) : undefined;
    if (length !== undefined && mayBeCut(request, usage, length))
      return `the conversation may not have fitted the server's ${length} tokens`;
    if (wasPromptCut(request, usage.inputTokens))
      return `the server read only ${usage.inputTokens} tokens of a longer prompt`;
    return undefined;
  }

  const send: Adapter = async (request, signal) => {
    const field = limitField;
    const body = { model: connection.modelId, ...encode(request), [field]: request.maxOutputTokens };
    try {
      const completion = await receive(client.chat.completions.create(body, { signal }), Completion);
      const cut = completion.choices?.length ? await whyCut(completion, request, signal) : undefined;
      if (!cut) return decode(completion, request, connection.endpoint);
      const cause = `${cut}; raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama)`;
      return { stop: "unusable", cause, retry: false, usage: usageOf(completion) };
    } catch (error) {
      if (field !== "max_tokens" || !wantsNewerField(error)) throw error;
      limitField = "max_completion_tokens";
      connection.onRetry("the server wants max_completion_tokens");
      return send(request, signal);
    }
  };
  return send;
}

function wantsNewerField(error: unknown): boolean {
  if (!(error instanceof Fault) || error.kind !== "final") return false;
  return error.detail.includes("max_completion_tokens") && !/too large/i.test(error.detail);
}

function encode(request: Request): Omit<OpenAI.ChatCompletionCreateParamsNonStreaming, "model"> {
  const { system, messages, tools, format } = request;
  return {
    messages: [...(system ? [{ role: "system", content: system } as const] : []), ...messages.map(encodeMessage)],
    tools: tools?.map((tool) => ({ type: "function", function: tool })),
    response_format: format && { type: "json_schema", json_schema: format },
  };
}

function encodeMessage(message: Message): OpenAI.ChatCompletionMessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text };
    case "tool":
      return { role: "tool", tool_call_id: message.id, content: message.text };
    case "assistant":
      return encodeAssistant(message);
  }
}

function encodeAssistant(message: AssistantMessage): OpenAI.ChatCompletionAssistantMessageParam {
  const [ofMessage, ...ofCalls] = fromRaw("chat", message) ?? [];
  const calls = message.calls.map(({ id, name, args }, index): OpenAI.ChatCompletionMessageFunctionToolCall => {
    return { ...ofCalls[index], id, type: "function", function: { name, arguments: JSON.stringify(args) } };
  });
  return { ...ofMessage, role: "assistant", content: message.text, tool_calls: calls.length > 0 ? calls : undefined };
}

function decode(completion: Completion, request: Request, endpoint: Endpoint): Reply | Unusable {
  const usage = usageOf(completion);
  const unusable = (cause: string): Unusable => ({ stop: "unusable", cause, retry: true, usage });
  const choice = completion.choices?.[0];
  if (!choice) return unusable("the response has no choices");
  if (choice.error) {
    const fault = classify({ status: 200, headers: {}, text: JSON.stringify({ error: choice.error }) }, endpoint);
    if (fault.particulars.fatal) throw fault;
    if (fault.kind === "filtered") return { stop: "refused", text: fault.detail, calls: [], usage };
    return {
      ...unusable(`the provider failed in the middle of the reply (${fault.detail})`),
      retry: fault.kind !== "final",
    };
  }

  const { message, finish_reason: reason } = choice;
  const parts = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
  const { text, unfinished } = withoutReasoning(
    parts?.map((part) => (part.type === "text" ? part.text : "")).join("") ?? "",
  );
  const refusal = message.refusal || parts?.map((part) => ("refusal" in part ? part.refusal : "")).join("");
  const block = [choice.native_finish_reason, reason].find((one) => BLOCKED.test(one ?? ""));
  if (refusal || block) return { stop: "refused", text: refusal || text || `Stopped by ${block}.`, calls: [], usage };
  if (unfinished || reason === "length") return { stop: "truncated", text, calls: [], usage };

  const wireCalls = message.tool_calls ?? [];
  if (reason ? !FINISHED.includes(reason) : wireCalls.length === 0) return unusable(`the reply ended with "${reason}"`);
  if (reason === "tool_calls" && wireCalls.length === 0) return unusable("the reply announces tool calls but has none");
  const given = wireCalls.map(({ id, function: { name, arguments: args } }) => ({ id, name, args }));
  const opaque = [unknownFields(message, MESSAGE_FIELDS), ...wireCalls.map((call) => unknownFields(call, CALL_FIELDS))];
  return { stop: "done", text, calls: readCalls(given, request.messages), usage, raw: toRaw("chat", opaque) };
}

function usageOf({ usage }: Completion): Usage {
  return {
    inputTokens: usage?.prompt_tokens ?? 0,
    cachedTokens: 0,
    ...usage?.prompt_tokens_details,
    outputTokens: usage?.completion_tokens ?? 0,
  };
}

/** Servers add reasoning and signatures under names of their own, and reject a next turn that lacks them. */
function unknownFields(value: unknown, known: readonly string[]): JsonObject {
  const fields = isObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(fields.filter(([key, field]) => field !== null && !known.includes(key)));
}
