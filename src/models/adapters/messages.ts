import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import type { Message, Reply, ToolCall } from "../model.js";
import { readCalls } from "../tool-calls.js";
import type { Adapter, Connection, Request, Unusable } from "./adapter.js";
import { fromRaw, keepingRaw, otherBlock, Tokens, toRaw, withCalls } from "./raw.js";
import { clientOptions, receive } from "./transport.js";

const Block = z.union([
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string().nullish(), name: z.string().min(1), input: z.json() }),
  otherBlock(["text", "tool_use"]),
]);

const Body = z.object({
  stop_reason: z.string(),
  stop_details: z.object({ category: z.string().nullish(), explanation: z.string().nullish() }).nullish().catch(null),
  content: z.array(keepingRaw(Block)),
  usage: z
    .object({
      input_tokens: Tokens,
      output_tokens: Tokens,
      cache_read_input_tokens: Tokens,
      cache_creation_input_tokens: Tokens,
    })
    .prefault({}),
});

const CACHED = { cache_control: { type: "ephemeral" } } as const;
/** The API rejects a text block that is blank. */
const NOTHING = "(empty)";

type Turn = { role: "user" | "assistant"; content: JsonObject[] };

/** Anthropic's Messages API. */
export function connect(connection: Connection): Adapter {
  const client = new Anthropic({ ...clientOptions(connection), openTelemetry: false });
  return async (request, signal) => {
    const call = client.messages.create({ model: connection.modelId, ...encode(request) }, { signal });
    return decode(await receive(call, Body), request);
  };
}

function encode(request: Request): Omit<Anthropic.MessageCreateParamsNonStreaming, "model"> {
  const { system, messages, tools, format, maxOutputTokens } = request;
  const turns = joinTurns(messages.map(encodeMessage));
  // A conversation with tools comes back one turn longer, so all of it is a stable prefix. A question does not.
  const last = tools && turns.at(-1);
  if (last) last.content = last.content.with(-1, { ...last.content.at(-1), ...CACHED });
  return {
    // Tools come before the system text in the cache, so this one mark covers both.
    system: system.trim() ? [{ type: "text", text: system, ...CACHED }] : undefined,
    // Raw blocks are the API's own, which the SDK's types cannot know.
    messages: turns as unknown as Anthropic.MessageParam[],
    tools: tools?.map(({ parameters, ...tool }) => ({ ...tool, input_schema: { ...parameters, type: "object" } })),
    output_config: format && { format: { type: "json_schema", schema: format.schema } },
    max_tokens: maxOutputTokens,
  };
}

function encodeMessage(message: Message): Turn {
  const said = { type: "text", text: message.text.trim() ? message.text : NOTHING };
  switch (message.role) {
    case "user":
      return { role: "user", content: [said] };
    case "tool":
      return { role: "user", content: [{ type: "tool_result", tool_use_id: message.id, content: said.text }] };
    case "assistant": {
      const { text, calls } = message;
      const rebuilt = [...(text.trim() || calls.length === 0 ? [said] : []), ...calls.map(encodeCall)];
      const raw = withCalls(fromRaw("messages", message), "tool_use", calls, encodeCall);
      return {
        role: "assistant",
        content: raw?.filter(({ text }) => typeof text !== "string" || text.trim()) ?? rebuilt,
      };
    }
  }
}

function encodeCall({ id, name, args }: ToolCall): JsonObject {
  return { type: "tool_use", id, name, input: args };
}

/** One user turn must answer every call, with the results before any text. */
function joinTurns(turns: Turn[]): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) {
    const last = joined.at(-1);
    if (last?.role === turn.role) last.content.push(...turn.content);
    else joined.push(turn);
  }
  const rank = ({ type }: JsonObject): number => (type === "tool_result" ? 0 : 1);
  return joined.map(({ role, content }) => ({ role, content: content.toSorted((a, b) => rank(a) - rank(b)) }));
}

function decode(body: z.infer<typeof Body>, request: Request): Reply | Unusable {
  const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens } = body.usage;
  const usage = {
    inputTokens: input_tokens + cache_read_input_tokens + cache_creation_input_tokens,
    cachedTokens: cache_read_input_tokens,
    ...(cache_creation_input_tokens > 0 && { cacheWriteTokens: cache_creation_input_tokens }),
    outputTokens: output_tokens,
  };
  const unusable = (cause: string): Unusable => ({ stop: "unusable", cause, retry: true, usage });
  const blocks = body.content.map(({ value }) => value);
  const text = blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
  const given = blocks
    .filter((block) => block.type === "tool_use")
    .map(({ id, name, input }) => ({ id, name, args: input }));

  switch (body.stop_reason) {
    case "refusal": {
      const { category, explanation } = body.stop_details ?? {};
      const why = [category && `Refused as ${category}.`, explanation, text].filter(Boolean).join(" ");
      return { stop: "refused", text: why, calls: [], usage };
    }
    case "max_tokens":
    case "model_context_window_exceeded":
      return { stop: "truncated", text, calls: [], usage };
    case "end_turn":
    case "stop_sequence":
    case "tool_use": {
      if (body.stop_reason === "tool_use" && given.length === 0)
        return unusable("the reply announces tool calls but has none");
      const blocksAsSent = body.content.map(({ raw }) => raw);
      return {
        stop: "done",
        text,
        calls: readCalls(given, request.messages),
        usage,
        raw: toRaw("messages", blocksAsSent),
      };
    }
    default:
      return unusable(`the reply ended with "${body.stop_reason}"`);
  }
}
