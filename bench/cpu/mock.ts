import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ANSWER, PLAN, TOOLS } from "./episode.js";

// A Chat Completions server that answers at once. Asked by its parent, it tells what it has served since last asked.

/** `toolRuns` are the calls whose true result came back, so a refused or a failed call is missing from them. */
export type Counts = { calls: number; agentCalls: number; toolRuns: number; answers: number; requestBytes: number };

type Body = {
  messages: { role: string; content: unknown }[];
  tools?: { function: { name: string } }[];
  response_format?: { json_schema: { schema: { properties: object } } };
};

const BYTES_PER_TOKEN = 4;
const RESULTS = PLAN.map(({ call }) => JSON.stringify(TOOLS.find(({ name }) => name === call)?.returns));

const noCounts = (): Counts => ({ calls: 0, agentCalls: 0, toolRuns: 0, answers: 0, requestBytes: 0 });
let measured = noCounts();

const server = createServer((request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const bytes = Buffer.concat(chunks);
    const counts = request.url?.startsWith("/warm-up/") ? noCounts() : measured;
    counts.calls++;
    counts.requestBytes += bytes.length;
    const message = { role: "assistant", content: null, ...replyTo(JSON.parse(bytes.toString()), counts) };
    const tokens = Math.ceil(bytes.length / BYTES_PER_TOKEN);
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({
        id: `chatcmpl-${counts.calls}`,
        object: "chat.completion",
        created: 0,
        model: "mock",
        choices: [{ index: 0, message, finish_reason: "tool_calls" in message ? "tool_calls" : "stop" }],
        usage: { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 },
      }),
    );
  });
});

function replyTo({ messages, tools, response_format }: Body, counts: Counts): object {
  if (response_format) {
    const asksForHazards = "occurred" in response_format.json_schema.schema.properties;
    return { content: JSON.stringify({ reason: "All is well.", ...(asksForHazards && { occurred: [] }), level: 5 }) };
  }
  // The product's check that a model can call a tool at all.
  if (tools?.[0]?.function.name === "get_weather") return calling("call_0", "get_weather", { city: "Paris" });

  counts.agentCalls++;
  const results = messages.filter(({ role }) => role === "tool");
  if (results.length > 0 && results.at(-1)?.content === RESULTS[results.length - 1]) counts.toolRuns++;
  const step = PLAN[results.length];
  if (step) return calling(`call_${results.length}`, step.call, step.args);
  counts.answers++;
  return { content: ANSWER };
}

function calling(id: string, name: string, args: object): object {
  return { tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }] };
}

// On a busy machine a connection can idle past the default five seconds, and closing it then would fail a call.
server.keepAliveTimeout = 0;
server.listen(0, "127.0.0.1", () => process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
process.on("message", () => {
  process.send?.(measured);
  measured = noCounts();
});
process.on("disconnect", () => process.exit());
