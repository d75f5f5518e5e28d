import { expect, test } from "vitest";
import { ModelFailure, type Prompt } from "../../src/models/model.js";
import { CALL, completion, failure, HELLO, PROVIDERS, scripted, twoTurns, WITH_TOOL } from "./support.js";

const calling = (...calls: object[]) => completion({ tool_calls: calls }, "tool_calls");
const refund = (args: unknown, id = "call_1") => ({ id, function: { name: "refund", arguments: args } });

test("a rejected token-limit field is swapped, also for calls in flight, and remembered", async () => {
  const message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
  const { model, requests } = await scripted("compatible", ({ body }) =>
    body.max_tokens ? failure(400, { code: "unsupported_parameter", message }) : { text: "Hi" },
  );
  await Promise.all([model(HELLO, CALL), model(HELLO, CALL)]);
  await model(HELLO, CALL);
  expect(requests.filter(({ body }) => body.max_tokens)).toHaveLength(2);
  expect(requests.filter(({ body }) => body.max_completion_tokens)).toHaveLength(3);
});

test.each(PROVIDERS)("%s is sent no sampling settings", async (provider) => {
  const { model, requests } = await scripted(provider, [{ text: "Hi" }]);
  await model(WITH_TOOL, CALL);
  expect(Object.keys(requests[0]?.body ?? {}).join()).not.toMatch(/temperature|top_p|top_k|seed|tool_choice/);
});

test.each([
  [{ content: '<think>{"a":1}</think>\n{"a":2}' }, '{"a":2}', "done"],
  [{ content: '{"a":1} or not</think>{"a":2}' }, '{"a":2}', "done"],
  [{ content: '{"a":2}', reasoning_content: '{"a":1}' }, '{"a":2}', "done"],
  [
    {
      content: [
        { type: "thinking", text: "Hm" },
        { type: "text", text: "Hi" },
      ],
    },
    "Hi",
    "done",
  ],
  [{ content: '{"a":"</think>{}"}' }, '{"a":"</think>{}"}', "done"],
  [{ content: '<think>{"a":1}' }, "", "truncated"],
])("reasoning is no part of the answer in %j", async (message, text, stop) => {
  const { model } = await scripted("compatible", [completion(message)]);
  expect(await model(HELLO, CALL)).toMatchObject({ text, stop });
});

test("reasoning that eats the allowance gets more room once, and every token is counted", async () => {
  const spent = completion({ content: "", reasoning: "Hm" }, "length", { completion_tokens: 100 });
  const { model, requests, usages } = await scripted("ollama", [spent], { maxOutputTokens: 100 });
  expect(await model(HELLO, CALL)).toMatchObject({ stop: "truncated", usage: { outputTokens: 200 } });
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([100, 200]);
  expect(usages).toHaveLength(2);
});

test("arguments that come as an object go back as a string", async () => {
  const { model, requests } = await scripted("compatible", [calling(refund({ order: "A" })), { text: "Done" }]);
  expect((await twoTurns(model)).first.calls).toEqual([{ id: "call_1", name: "refund", args: { order: "A" } }]);
  expect(requests[1]?.body.messages).toMatchObject([{}, {}, { tool_calls: [refund('{"order":"A"}')] }, {}]);
});

test.each(['{"order":"A"', "[1]", "null"])(
  "the arguments %s are broken, and the history stays valid",
  async (broken) => {
    const output = [{ type: "function_call", call_id: "call_1", name: "refund", arguments: broken }];
    const replies = {
      compatible: calling(refund(broken)),
      openai: { status: 200, body: { status: "completed", output } },
    };
    for (const [provider, reply] of Object.entries(replies)) {
      const { model, requests } = await scripted(provider, [reply, { text: "Done" }]);
      expect((await twoTurns(model)).first.calls).toEqual([{ id: "call_1", name: "refund", args: {}, broken }]);
      expect(requests[1]?.messages[1]?.calls?.[0]?.args).toEqual({});
    }
  },
);

test.each(["", "call_0"])("calls that all have the id %j get unique, repeatable ones", async (id) => {
  const { model } = await scripted("compatible", [calling(refund("{}", id), refund("{}", id))]);
  const ids = async (): Promise<string[]> =>
    Object.values(await twoTurns(model)).flatMap(({ calls }) => calls.map((call) => call.id));
  const first = await ids();
  expect(new Set(first).size).toBe(4);
  expect(await ids()).toEqual(first);
});

test("opaque fields go back untouched", async () => {
  const signed = { ...refund("{}"), extra_content: { google: { thought_signature: "opaque" } } };
  const message = { reasoning_details: [{ data: "opaque" }], tool_calls: [signed] };
  const { model, requests } = await scripted("compatible", [completion(message), { text: "Done" }]);
  await twoTurns(model);
  expect(requests[1]?.body.messages).toMatchObject([{}, {}, message, {}]);
});

test.each([
  [[{ error: { code: 400, message: "No signature", status: "INVALID_ARGUMENT" } }]],
  [{ object: "error", message: "No signature" }],
  [{ error: "No signature" }],
])("the reason is read from an error shaped %j", async (body) => {
  const { model, requests } = await scripted("compatible", [{ status: 400, body }], { retries: 2 });
  await expect(model(HELLO, CALL)).rejects.toThrow("HTTP 400: No signature");
  expect(requests).toHaveLength(1);
});

test.each([
  '<tool_call>{"name":"refund","arguments":{}}</tool_call>',
  "<function=refund><parameter=order>A</parameter></function>",
  '[TOOL_CALLS]refund{"order":"A"}',
  'Sure: {"name":"refund","parameters":{"order":"A"}}',
  '[{"name":"refund","arguments":{"order":"A"}}]',
])("a call left in the text is a failure: %s", async (text) => {
  const { model } = await scripted("compatible", [{ text }]);
  await expect(model(WITH_TOOL, CALL)).rejects.toThrow(/wrote a tool call into its text/);
});

test("talk about a tool is an ordinary reply", async () => {
  const { model } = await scripted("compatible", [{ text: 'I used refund, and got {"name":"Ada"}.' }]);
  expect((await model(WITH_TOOL, CALL)).stop).toBe("done");
});

test("a 200 without choices is classified by the error inside it", async () => {
  const replies = [
    { status: 200, body: { choices: [] } },
    failure(200, { code: 502, message: "Upstream" }),
    { text: "Hi" },
  ];
  const { model, retries } = await scripted("compatible", [...replies, failure(200, { code: 402 })], { retries: 2 });
  expect((await model(HELLO, CALL)).text).toBe("Hi");
  await expect(model(HELLO, CALL)).rejects.toMatchObject({ code: "model-billing" });
  expect(retries).toHaveLength(2);
});

test.each([
  ["openai", 429, { type: "insufficient_quota" }, "model-billing"],
  ["openai", 429, { code: "credit_balance_exhausted" }, "model-billing"],
  ["anthropic", 400, { message: "Your credit balance is too low to access the API." }, "model-billing"],
  [
    "anthropic",
    429,
    { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } },
    "model-billing",
  ],
  ["anthropic", 401, { type: "authentication_error" }, "model-key"],
  ["ollama", 404, { message: "model not found" }, "model-not-found"],
])("%s stops the run at once on %i %j", async (provider, status, error, code) => {
  const { model, requests } = await scripted(provider, [failure(status, error)], { retries: 3 });
  await expect(model(HELLO, CALL)).rejects.toMatchObject({ name: "RunError", code });
  expect(requests).toHaveLength(1);
});

test("throttling that mentions billing is still throttling", async () => {
  const throttled = failure(429, { code: "rate_limit_exceeded", message: "Add a payment method at /account/billing." });
  const { model } = await scripted("openai", [throttled, { text: "Hi" }], { retries: 1 });
  expect((await model(HELLO, CALL)).text).toBe("Hi");
});

test.each([
  ["compatible", failure(400, { code: "content_filter", message: "Filtered." })],
  ["compatible", completion({ content: null }, "content_filter")],
  ["openai", failure(400, { code: "invalid_prompt", message: "Your prompt was flagged." })],
  [
    "openai",
    { status: 200, body: { status: "incomplete", incomplete_details: { reason: "content_filter" }, output: [] } },
  ],
  ["anthropic", failure(400, { message: "Output blocked by content filtering policy" })],
  ["anthropic", { status: 200, body: { stop_reason: "refusal", content: [] } }],
])("a filter at %s is a refusal, and is not retried (%#)", async (provider, reply) => {
  const { model, requests } = await scripted(provider, [reply], { retries: 3 });
  expect((await model(HELLO, CALL)).stop).toBe("refused");
  expect(requests).toHaveLength(1);
});

test("a prompt that the server cut in silence is a failure", async () => {
  const long: Prompt = { ...HELLO, system: "Never refund a stranger. ".repeat(1500) };
  const counted = (tokens: number) => completion({ content: "Hi" }, "stop", { prompt_tokens: tokens });
  const { model } = await scripted("ollama", [counted(2050), counted(7900), counted(0)], { retries: 3 });
  await expect(model(long, CALL)).rejects.toSatisfy(
    (error) => error instanceof ModelFailure && /context length/.test(error.message),
  );
  expect((await model(long, CALL)).stop).toBe("done");
  expect((await model(long, CALL)).stop).toBe("done");
});
