import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { elementsOf, isObject, type Json, type JsonObject } from "../../src/support/json.js";

export type Protocol = "chat" | "responses" | "messages";

export type ScriptedMessage = {
  role: "user" | "assistant" | "tool";
  text: string;
  /** Of an assistant message that has calls. */
  calls?: { id: string; name: string; args: Json }[];
  /** Of a tool message: the call that it answers. */
  id?: string;
};

export type ScriptedRequest = {
  protocol: Protocol;
  model: string;
  system: string;
  messages: ScriptedMessage[];
  /** As they came over the wire. */
  tools: string[];
  /** Messages has no place for a name, so there it is read from the schema's `title`. */
  outputName?: string;
  outputSchema?: JsonObject;
  url: string;
  headers: IncomingHttpHeaders;
  body: JsonObject;
};

export type ScriptedReply =
  | { text: string; truncated?: boolean }
  | { json: unknown }
  | { calls: { name: string; args: JsonObject }[] }
  | { refusal: string }
  | { status: number; body: unknown; headers?: Record<string, string> }
  | ((response: ServerResponse) => void);

export type Script = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;

export type EmbeddingRequest = Pick<ScriptedRequest, "model" | "url" | "headers" | "body"> & { texts: string[] };

export type ServerOptions = {
  /** Without it, the server has no `/embeddings`. */
  embed?: (text: string) => number[];
  /** Answers an embedding request in place of `embed`, unless it gives nothing. */
  embeddingFault?: (request: EmbeddingRequest) => HttpReply | ((response: ServerResponse) => void) | undefined;
  /** Replies at other paths, such as Ollama's `/api/ps`. */
  paths?: Record<string, () => HttpReply>;
};

export type ScriptedServer = {
  /** Serves as `--base-url`, `OPENAI_BASE_URL`, `ANTHROPIC_BASE_URL` or `OLLAMA_HOST`, with or without `/v1`. */
  url: string;
  requests: ScriptedRequest[];
  embeddingRequests: EmbeddingRequest[];
  /** Rejects if the script threw, since the client saw that only as a failed call. */
  close: () => Promise<void>;
};

/** A model server on loopback that speaks all three protocols, and rejects the requests that the real ones reject. */
export async function startScriptedServer(script: Script, options: ServerOptions = {}): Promise<ScriptedServer> {
  const requests: ScriptedRequest[] = [];
  const embeddingRequests: EmbeddingRequest[] = [];
  const thrown: unknown[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = routeOf(incoming.url ?? "");
    // A client that gave up while sending is no fault of the script's.
    const sent = await readText(incoming).catch(() => undefined);
    const other = options.paths?.[incoming.url ?? ""];
    if (other) return respond(response, other());
    if (!route || sent === undefined) return respond(response, failure(404, "No such path."));
    const body = JSON.parse(sent) as JsonObject;
    const view = { model: String(body.model), url: incoming.url ?? "", headers: incoming.headers, body };
    if (route === "embeddings") return serveEmbeddings({ ...view, texts: [body.input].flat().map(String) }, response);
    const request = { ...view, protocol: route, ...READERS[route](body) };
    const serial = requests.push(request);
    const problem = problemOf(request);
    const reply = problem ? failure(400, problem) : await script(request);
    if (typeof reply === "function") return reply(response);
    if ("status" in reply) return respond(response, reply);
    respond(response, { status: 200, body: WRITERS[route](toAnswer(reply, request, serial)) });
  }

  function serveEmbeddings(request: EmbeddingRequest, response: ServerResponse): void {
    embeddingRequests.push(request);
    const reply = options.embeddingFault?.(request) ?? embeddingsOf(request, options.embed);
    if (typeof reply === "function") reply(response);
    else respond(response, reply);
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      thrown.push(error);
      respond(response, failure(400, `The script threw: ${error}`));
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
    if (thrown.length > 0) throw thrown[0];
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, embeddingRequests, close };
}

type HttpReply = Extract<ScriptedReply, { status: number }>;

function respond(response: ServerResponse, { status, body, headers }: HttpReply): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function failure(status: number, message: string): HttpReply {
  return { status, body: { type: "error", error: { type: "invalid_request_error", message } } };
}

/** Like many compatible servers, it gives numbers whatever encoding was asked for. */
function embeddingsOf({ texts }: EmbeddingRequest, embed: ServerOptions["embed"]): HttpReply {
  if (!embed) return failure(404, "No such path.");
  if (texts.length === 0 || texts.includes("")) return failure(400, "The input must not be empty.");
  const data = texts.map((text, index) => ({ object: "embedding", index, embedding: embed(text) }));
  const tokens = Math.ceil(texts.join("").length / CHARS_PER_TOKEN);
  return { status: 200, body: { object: "list", data, usage: { prompt_tokens: tokens, total_tokens: tokens } } };
}

function routeOf(url: string): Protocol | "embeddings" | undefined {
  const path = url.split("?")[0] ?? "";
  if (path.endsWith("/embeddings")) return "embeddings";
  if (path.endsWith("/chat/completions")) return "chat";
  if (path.endsWith("/responses")) return "responses";
  return path.endsWith("/messages") ? "messages" : undefined;
}

type View = Pick<ScriptedRequest, "system" | "messages" | "tools" | "outputName" | "outputSchema">;

const objects = (value: Json | undefined): JsonObject[] => elementsOf(value).filter(isObject);
const object = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

function textOf(content: Json | undefined): string {
  return typeof content === "string"
    ? content
    : objects(content)
        .map(({ text }) => text ?? "")
        .join("");
}

function outputOf({ name, schema }: JsonObject): Pick<View, "outputName" | "outputSchema"> {
  return isObject(schema) ? { outputName: String(name ?? schema.title ?? "output"), outputSchema: schema } : {};
}

function callOf(id: Json | undefined, { name, arguments: args }: JsonObject): { id: string; name: string; args: Json } {
  if (typeof args !== "string") throw new Error("The arguments of an earlier call must be a string of JSON.");
  return { id: String(id ?? ""), name: String(name), args: JSON.parse(args) as Json };
}

const READERS: Record<Protocol, (body: JsonObject) => View> = {
  chat: (body) => ({
    system: textOf(objects(body.messages).find(({ role }) => role === "system")?.content),
    messages: objects(body.messages)
      .filter(({ role }) => role !== "system")
      .map(readChatMessage),
    tools: objects(body.tools).map((tool) => String(object(tool.function).name)),
    ...outputOf(object(object(body.response_format).json_schema)),
  }),
  responses: (body) => ({
    system: textOf(body.instructions),
    messages: joinCalls(objects(body.input).flatMap(readItem)),
    tools: objects(body.tools).map(({ name }) => String(name)),
    ...outputOf(object(object(body.text).format)),
  }),
  messages: (body) => ({
    system: textOf(body.system),
    messages: joinCalls(objects(body.messages).flatMap(readTurn)),
    tools: objects(body.tools).map(({ name }) => String(name)),
    ...outputOf(object(object(body.output_config).format)),
  }),
};

function readChatMessage({ role, content, tool_calls, tool_call_id }: JsonObject): ScriptedMessage {
  const text = textOf(content);
  if (role === "tool") return { role, text, id: String(tool_call_id) };
  const calls = objects(tool_calls).map((call) => callOf(call.id, object(call.function)));
  return { role: role === "user" ? role : "assistant", text, ...(calls.length > 0 && { calls }) };
}

function readItem(item: JsonObject): ScriptedMessage[] {
  if (item.type === "function_call") return [{ role: "assistant", text: "", calls: [callOf(item.call_id, item)] }];
  if (item.type === "function_call_output")
    return [{ role: "tool", text: textOf(item.output), id: String(item.call_id) }];
  return item.role === "user" || item.role === "assistant" ? [{ role: item.role, text: textOf(item.content) }] : [];
}

function readTurn({ role, content }: JsonObject): ScriptedMessage[] {
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : objects(content);
  return blocks.flatMap((block: JsonObject): ScriptedMessage[] => {
    const { type, id, name, input = null } = block;
    if (type === "tool_use")
      return [{ role: "assistant", text: "", calls: [{ id: String(id), name: String(name), args: input }] }];
    if (type === "tool_result") return [{ role: "tool", text: textOf(block.content), id: String(block.tool_use_id) }];
    return type === "text" ? [{ role: role === "user" ? role : "assistant", text: String(block.text) }] : [];
  });
}

/** Makes one message of an assistant's turn, as Chat Completions has it. */
function joinCalls(pieces: ScriptedMessage[]): ScriptedMessage[] {
  const messages: ScriptedMessage[] = [];
  for (const piece of pieces) {
    const last = messages.at(-1);
    if (last?.role !== "assistant" || piece.role !== "assistant") messages.push(piece);
    else {
      last.text += piece.text;
      if (piece.calls) last.calls = [...(last.calls ?? []), ...piece.calls];
    }
  }
  return messages;
}

function problemOf({ protocol, messages, tools, body, outputName, outputSchema }: ScriptedRequest): string | undefined {
  const called = messages.flatMap(({ calls = [] }) => calls.map(({ name }) => name));
  const badName = [...tools, ...called, outputName ?? "output"].find((name) => !/^[a-zA-Z0-9_-]{1,64}$/.test(name));
  if (badName !== undefined) return `The name "${badName}" does not match the pattern.`;
  if (new Set(tools).size < tools.length) return "Tool names must be unique.";
  if (body.tools && tools.length === 0) return "The list of tools is empty.";
  if (messages.length === 0) return "At least one message is required.";
  if (body.max_tokens && body.max_completion_tokens) return "Give only one token limit.";
  if (protocol === "messages") {
    if (!body.max_tokens) return "max_tokens is required.";
    if (messages.at(-1)?.role === "assistant") return "The conversation must end with a user message.";
    if (messages.some(({ role, text, calls }) => role !== "tool" && !calls && !text.trim()))
      return "Text must not be blank.";
  }
  const ofTool = parametersOf(body)
    .map((schema) => toolProblem(schema, protocol))
    .find(Boolean);
  if (ofTool) return `Invalid tool parameters: ${ofTool}`;
  const problem = outputSchema && protocol !== "chat" ? schemaProblem(outputSchema, protocol) : undefined;
  return problem ? `Invalid schema: ${problem}` : orderProblem(messages);
}

/** The schemas of a request's tools, as they came over the wire. */
export function parametersOf(body: JsonObject): JsonObject[] {
  return objects(body.tools).map((tool) =>
    object(tool.input_schema ?? tool.parameters ?? object(tool.function).parameters),
  );
}

function toolProblem(schema: JsonObject, protocol: Protocol, isRoot = true): string | undefined {
  const union = isRoot && ["anyOf", "oneOf", "allOf"].find((keyword) => keyword in schema);
  if (union) return `${union} is not supported at the top level.`;
  if (Array.isArray(schema.items)) return "items must be a schema.";
  if (protocol !== "messages" && [schema.type].flat().includes("array") && !schema.items)
    return "array schema missing items.";
  const properties = object(schema.properties);
  if (protocol === "messages" && Object.keys(properties).some((name) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(name)))
    return "Property keys should match the pattern.";
  const named = Object.values({ ...properties, ...object(schema.$defs) });
  const children = objects([...named, schema.items ?? null, schema.anyOf ?? null]);
  return children.map((child) => toolProblem(child, protocol, false)).find(Boolean);
}

function orderProblem(messages: ScriptedMessage[]): string | undefined {
  const seen = new Set<string>();
  const waiting = new Set<string>();
  for (const { role, id = "", calls = [] } of messages) {
    if (role === "tool" && !waiting.delete(id)) return `The result "${id}" answers no call of the turn before it.`;
    if (role !== "tool" && waiting.size > 0) break;
    for (const call of calls) {
      if (call.id === "" || seen.has(call.id)) return `The call id "${call.id}" is empty or not unique.`;
      seen.add(call.id);
      waiting.add(call.id);
    }
  }
  return waiting.size > 0 ? `No result follows the calls ${[...waiting].join(", ")}.` : undefined;
}

function schemaProblem(schema: JsonObject, protocol: Protocol): string | undefined {
  const bounds = protocol === "messages" ? ["minimum", "maximum", "minLength", "maxLength", "maxItems"] : [];
  const unsupported = ["oneOf", "not", ...bounds].find((keyword) => keyword in schema);
  if (unsupported) return `${unsupported} is not supported.`;
  if (schema.type === "object" && schema.additionalProperties !== false) return "an object is not closed.";
  const properties = object(schema.properties);
  const optional = Object.keys(properties).find((name) => !elementsOf(schema.required).includes(name));
  if (optional && protocol === "responses") return `${optional} is not required.`;
  const children = objects([...Object.values(properties), schema.items ?? null, schema.anyOf ?? null]);
  return children.map((child) => schemaProblem(child, protocol)).find(Boolean);
}

type Answer = {
  text: string;
  calls: { id: string; name: string; args: JsonObject }[];
  stop: "done" | "calls" | "refused" | "truncated";
  input: number;
  output: number;
};

const CHARS_PER_TOKEN = 3;
const OUTPUT_TOKENS = 7;

function toAnswer(
  reply: Exclude<ScriptedReply, HttpReply | CallableFunction>,
  request: ScriptedRequest,
  serial: number,
): Answer {
  const input = Math.ceil(JSON.stringify(request.body).length / CHARS_PER_TOKEN);
  const plain: Answer = { text: "", calls: [], stop: "done", input, output: OUTPUT_TOKENS };
  if ("json" in reply) return { ...plain, text: JSON.stringify(reply.json) };
  if ("refusal" in reply) return { ...plain, text: reply.refusal, stop: "refused" };
  if ("text" in reply) return { ...plain, text: reply.text, stop: reply.truncated ? "truncated" : "done" };
  return {
    ...plain,
    calls: reply.calls.map((call, index) => ({ ...call, id: `call_${serial}_${index}` })),
    stop: "calls",
  };
}

const WRITERS: Record<Protocol, (answer: Answer) => unknown> = {
  chat: ({ text, calls, stop, input, output }) => {
    const toolCalls = calls.map(({ id, name, args }) => ({
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }));
    const said = {
      done: { content: text },
      truncated: { content: text },
      refused: { refusal: text },
      calls: { tool_calls: toolCalls },
    };
    const reason = { done: "stop", refused: "stop", calls: "tool_calls", truncated: "length" }[stop];
    return {
      object: "chat.completion",
      choices: [{ index: 0, finish_reason: reason, message: { role: "assistant", content: null, ...said[stop] } }],
      usage: { prompt_tokens: input, completion_tokens: output },
    };
  },
  responses: ({ text, calls, stop, input, output }) => {
    const part = stop === "refused" ? { type: "refusal", refusal: text } : { type: "output_text", text };
    const items = calls.map(({ id, name, args }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    }));
    return {
      object: "response",
      error: null,
      status: stop === "truncated" ? "incomplete" : "completed",
      incomplete_details: stop === "truncated" ? { reason: "max_output_tokens" } : null,
      output: stop === "calls" ? items : [{ type: "message", role: "assistant", content: [part] }],
      usage: { input_tokens: input, output_tokens: output },
    };
  },
  messages: ({ text, calls, stop, input, output }) => ({
    type: "message",
    role: "assistant",
    stop_reason: { done: "end_turn", refused: "refusal", calls: "tool_use", truncated: "max_tokens" }[stop],
    content:
      stop === "calls"
        ? calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }))
        : [{ type: "text", text }],
    usage: { input_tokens: input, output_tokens: output },
  }),
};
