// Runs Claude Code against a scripted server, and prints what each call came to. It is started in a network namespace of
// its own, so that loopback is all there is. A prompt names its script, which is a list of calls, or of lists of parallel ones.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const { claude, flags, cwd, home, prompts, scripts, approves } = JSON.parse(readFileSync(0, "utf8"));
const seen = { results: {}, asked: {}, tools: [] };
const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

function nextBlocks({ messages = [], tools = [] }) {
  for (const block of messages.flatMap(blocksOf).filter(({ type }) => type === "tool_result"))
    seen.results[block.tool_use_id] = { isError: block.is_error === true, text: JSON.stringify(block.content) };
  const texts = messages.filter(({ role }) => role === "user").flatMap(blocksOf);
  const name = texts.flatMap(({ text = "" }) => Object.keys(scripts).filter((one) => text.trim().endsWith(one))).at(-1);
  const steps = tools.length > 0 ? (scripts[name] ?? []) : [];
  const step = steps.map((one) => [one].flat()).find(([{ id }]) => !seen.results[id]);
  return step?.map((call) => ({ type: "tool_use", ...call })) ?? [{ type: "text", text: "Done." }];
}

const server = createServer(async (request, response) => {
  const body = await json(request).catch(() => ({}));
  if (!/\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end("{}");
  const blocks = nextBlocks(body);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const stop = { stop_reason: blocks[0].type === "text" ? "end_turn" : "tool_use" };
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model: body.model, usage };
  if (!body.stream)
    return response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ ...message, ...stop, content: blocks }));
  const events = blocks.flatMap((block, index) => [
    {
      type: "content_block_start",
      index,
      content_block: block.input ? { ...block, input: {} } : { ...block, text: "" },
    },
    {
      type: "content_block_delta",
      index,
      delta: block.input
        ? { type: "input_json_delta", partial_json: JSON.stringify(block.input) }
        : { type: "text_delta", text: block.text },
    },
    { type: "content_block_stop", index },
  ]);
  const all = [
    { type: "message_start", message: { ...message, content: [] } },
    ...events,
    { type: "message_delta", delta: stop, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(all.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

const streaming = [
  "-p",
  "--verbose",
  "--input-format",
  "stream-json",
  "--output-format",
  "stream-json",
  "--permission-prompt-tool",
  "stdio",
];
const env = {
  PATH: process.env.PATH,
  HOME: home,
  ANTHROPIC_API_KEY: "scripted",
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
};
const child = spawn(claude, [...streaming, ...flags], {
  cwd,
  env,
  stdio: ["pipe", "pipe", "inherit"],
  timeout: 200_000,
});
const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
const nextPrompt = () =>
  prompts.length > 0 ? send({ type: "user", message: { role: "user", content: prompts.shift() } }) : child.stdin.end();
nextPrompt();
for await (const line of createInterface({ input: child.stdout })) {
  const { type, request, request_id, tools, result } = JSON.parse(line);
  if (tools) seen.tools = tools;
  if (type === "result") seen.lastResult = result;
  if (type === "result") nextPrompt();
  if (type !== "control_request") continue;
  seen.asked[request.tool_use_id] = String(request.decision_reason);
  const isApproved = approves === "all" || approves.includes(request.tool_use_id);
  const answer = isApproved
    ? { behavior: "allow", updatedInput: request.input }
    : { behavior: "deny", message: "The user said no." };
  send({ type: "control_response", response: { subtype: "success", request_id, response: answer } });
}
server.closeAllConnections();
server.close();
console.log(JSON.stringify(seen));
