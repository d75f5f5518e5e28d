import OpenAI from "openai";
import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import { digest } from "../../support/seeds.js";
import type { Message, Reply, ToolCall } from "../model.js";
import { readCalls } from "../tool-calls.js";
import type { Adapter, Connection, Request, Unusable } from "./adapter.js";
import {
  type AssistantMessage,
  fromRaw,
  InputDetails,
  keepingRaw,
  otherBlock,
  Tokens,
  toRaw,
  withCalls,
} from "./raw.js";
import { clientOptions, receive } from "./transport.js";

const Part = z.union([
  z.object({ type: z.literal("output_text"), text: z.string() }),
  z.object({ type: z.literal("refusal"), refusal: z.string() }),
]);

const Item = z.union([
  z.object({ type: z.literal("message"), content: z.array(Part), phase: z.string().nullish() }),
  z.object({
    type: z.literal("function_call"),
    call_id: z.string().nullish(),
    name: z.string().min(1),
    arguments: z.json().optional(),
  }),
  otherBlock(["message", "function_call"]),
]);

const Body = z.object({
  status: z.string(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(keepingRaw(Item)),
  usage: z
    .object({
      input_tokens: Tokens,
      output_tokens: Tokens,
      input_tokens_details: InputDetails,
    })
    .nullish(),
});

/** OpenAI's Responses API, with nothing stored at OpenAI: reasoning travels in the conversation, encrypted. */
export function connect(connection: Connection): Adapter {
  const { organization = null, project = null } = connection.endpoint;
  const client = new OpenAI({ ...clientOptions(connection), adminAPIKey: null, organization, project });
  return async (request, signal) => {
    const call = client.responses.create({ model: connection.modelId, ...encode(request) }, { signal });
    return decode(await receive(call, Body), request);
  };
}

function encode(request: Request): OpenAI.Responses.ResponseCreateParamsNonStreaming {
  const { system, messages, tools, format, maxOutputTokens } = request;
  return {
    instructions: system || undefined,
    // Raw items are the API's own, which the SDK's types cannot know.
    input: messages.flatMap(encodeMessage) as unknown as OpenAI.Responses.ResponseInput,
    // Strict tools would turn every optional argument into a required one.
    tools: tools?.map((tool) => ({ type: "function", ...tool, strict: false })),
    text: format && { format: { type: "json_schema", ...format } },
    max_output_tokens: maxOutputTokens,
    // Calls that share a prefix go to the same cache.
    prompt_cache_key: digest(system),
    store: false,
    include: ["reasoning.encrypted_content"],
  };
}

function encodeMessage(message: Message): JsonObject[] {
  switch (message.role) {
    case "user":
      return [{ role: "user", content: message.text }];
    case "tool":
      return [{ type: "function_call_output", call_id: message.id, output: message.text }];
    case "assistant":
      return withCalls(fromRaw("responses", message), "function_call", message.calls, encodeCall) ?? rebuild(message);
  }
}

function rebuild({ text, calls }: AssistantMessage): JsonObject[] {
  const said = { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
  return [...(text ? [said] : []), ...calls.map(encodeCall)];
}

function encodeCall({ id, name, args }: ToolCall): JsonObject {
  return { type: "function_call", call_id: id, name, arguments: JSON.stringify(args) };
}

function decode(body: z.infer<typeof Body>, request: Request): Reply | Unusable {
  const usage = {
    inputTokens: body.usage?.input_tokens ?? 0,
    cachedTokens: 0,
    ...body.usage?.input_tokens_details,
    outputTokens: body.usage?.output_tokens ?? 0,
  };
  const items = body.output.map(({ value }) => value);
  const messages = items.filter((item) => item.type === "message");
  const answers = messages.filter(({ phase }) => phase !== "commentary");
  const text = answers.flatMap(({ content }) => content.map((part) => ("text" in part ? part.text : ""))).join("");
  const refusal = messages.flatMap(({ content }) => content).find((part) => part.type === "refusal");

  if (refusal || body.incomplete_details?.reason === "content_filter") {
    return { stop: "refused", text: refusal?.refusal ?? text, calls: [], usage };
  }
  if (body.status === "incomplete") return { stop: "truncated", text, calls: [], usage };
  if (body.status !== "completed")
    return { stop: "unusable", cause: `the reply is "${body.status}"`, retry: true, usage };

  const given = items
    .filter((item) => item.type === "function_call")
    .map(({ call_id: id, name, arguments: args }) => ({ id, name, args }));
  return {
    stop: "done",
    text,
    calls: readCalls(given, request.messages),
    usage,
    raw: toRaw(
      "responses",
      body.output.map(({ raw }) => raw),
    ),
  };
}
