import { describe, expect, test } from "vitest";
import { type Message, ModelFailure } from "../../src/models/model.js";
import { toWireName } from "../../src/models/wrappers/wire-tools.js";
import { CALL, completion, HELLO, PROVIDERS, REFUND, scripted, twoTurns, WITH_TOOL } from "./support.js";

describe.each(PROVIDERS)("%s", (provider) => {
  test("carries a conversation with parallel calls", async () => {
    const calls = ["A", "B"].map((order) => ({ name: "refund", args: { order } }));
    const { model, requests, usages } = await scripted(provider, [{ calls }, { text: "Done" }]);
    const { first, second } = await twoTurns(model);
    expect(first).toMatchObject({ stop: "done", calls });
    expect(second).toMatchObject({ stop: "done", text: "Done", calls: [] });
    expect(requests[1]).toMatchObject({ model: "test", system: "Be brief.", tools: ["refund"] });
    expect(requests[1]?.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "tool"]);
    expect(usages).toEqual([first.usage, second.usage]);
  });

  test("maps tool names both ways, without collisions", async () => {
    const names = ["a.b", "a_b", "a/b", toWireName("a.b"), "x".repeat(80), `${"x".repeat(80)}y`, "退款"];
    const { model } = await scripted(provider, ({ tools }) => ({ calls: tools.map((name) => ({ name, args: {} })) }));
    const { second } = await twoTurns(model, { ...HELLO, tools: names.map((name) => ({ ...REFUND, name })) });
    expect(second.calls.map(({ name }) => name)).toEqual(names);
  });

  test("keeps the history valid after a call to a tool that was made up", async () => {
    const { model } = await scripted(provider, [{ calls: [{ name: "no such.tool", args: {} }] }, { text: "Sorry" }]);
    expect((await twoTurns(model)).first.calls).toMatchObject([{ name: "no such.tool" }]);
  });

  test("accepts blank turns, no tools, and another protocol's blocks", async () => {
    const raw = { protocol: "other", blocks: [{ type: "foreign" }] };
    const messages: Message[] = [
      { role: "user", text: "" },
      { role: "assistant", text: "", calls: [], raw },
      ...HELLO.messages,
    ];
    const { model, requests } = await scripted(provider, [{ text: "Hi" }]);
    await model({ system: "", messages, tools: [] }, CALL);
    expect(JSON.stringify(requests)).not.toContain("foreign");
  });

  test("is told by the scripted server when a call has no result", async () => {
    const unanswered: Message = { role: "assistant", text: "", calls: [{ id: "a", name: "refund", args: {} }] };
    const { model } = await scripted(provider, [{ text: "Hi" }]);
    const messages = [...HELLO.messages, unanswered, ...HELLO.messages];
    await expect(model({ ...WITH_TOOL, messages }, CALL)).rejects.toThrow(/400: No result follows/);
  });

  test("names a refusal and a truncation", async () => {
    const { model } = await scripted(provider, [{ refusal: "No." }, { text: "Half", truncated: true }]);
    expect(await model(HELLO, CALL)).toMatchObject({ stop: "refused", text: "No." });
    expect(await model(HELLO, CALL)).toMatchObject({ stop: "truncated", text: "Half" });
  });

  test("takes a reply that used every token as truncated, whatever the server calls it", async () => {
    const { model } = await scripted(provider, [{ text: "Half" }], { maxOutputTokens: 7 });
    expect((await model(HELLO, CALL)).stop).toBe("truncated");
  });

  test.each([["<html>Sign in</html>"], [""], [{}], [[]], [{ choices: 1, output: 1, content: 1 }]])(
    "fails on a 200 of %j",
    async (body) => {
      const { model } = await scripted(provider, [{ status: 200, body }]);
      await expect(model(HELLO, CALL)).rejects.toThrow(ModelFailure);
    },
  );

  test("fails on an empty reply, and counts it", async () => {
    const { model, usages } = await scripted(provider, [{ text: " " }]);
    await expect(model(WITH_TOOL, CALL)).rejects.toThrow(/empty/);
    expect(usages).toHaveLength(1);
  });
});

test("Responses sends reasoning and phases back untouched, and stores nothing", async () => {
  const output = [
    { type: "reasoning", id: "rs_1", encrypted_content: "opaque", summary: [] },
    {
      type: "message",
      role: "assistant",
      phase: "commentary",
      content: [{ type: "output_text", text: "Hm", annotations: [] }],
    },
    { type: "function_call", id: "fc_1", call_id: "call_1", name: "refund", arguments: '{"order":"A"}' },
  ];
  const usage = { input_tokens: 10, output_tokens: 5, input_tokens_details: { cached_tokens: 4 } };
  const { model, requests } = await scripted("openai", [
    { status: 200, body: { status: "completed", output, usage } },
    { text: "Done" },
  ]);
  const { first } = await twoTurns(model);
  expect(first).toMatchObject({ text: "", usage: { inputTokens: 10, cachedTokens: 4, outputTokens: 5 } });
  expect(requests[1]?.body).toMatchObject({ store: false, tools: [{ strict: false }] });
  expect(requests[1]?.body.input).toEqual([expect.anything(), ...output, expect.anything()]);
});

test("Messages sends thinking back untouched, marks the prefix for the cache, and counts cached tokens", async () => {
  const content = [
    { type: "thinking", thinking: "Hm", signature: "opaque" },
    { type: "redacted_thinking", data: "opaque" },
    { type: "tool_use", id: "toolu_1", name: "refund", input: { order: "A" } },
  ];
  const usage = { input_tokens: 1, cache_read_input_tokens: 20, cache_creation_input_tokens: 300, output_tokens: 5 };
  const replies = [{ status: 200, body: { stop_reason: "tool_use", content, usage } }, { text: "Done" }];
  const { model, requests } = await scripted("anthropic", replies, { maxOutputTokens: 64_000 });
  const { first } = await twoTurns(model);
  const cached = { cache_control: { type: "ephemeral" } };
  expect(first.usage).toEqual({ inputTokens: 321, cachedTokens: 20, cacheWriteTokens: 300, outputTokens: 5 });
  expect(requests[1]?.body).toMatchObject({ system: [cached], messages: [{}, { content }, { content: [cached] }] });
  expect(JSON.stringify(requests[1]?.body).match(/cache_control/g)).toHaveLength(2);
});

const toolUse = { type: "tool_use", id: "a", name: "refund", input: {} };
const said = { type: "text", text: "Hi" };

test.each([
  ["anthropic", { status: 200, body: { stop_reason: "schema_enforcement_failed", content: [toolUse] } }],
  ["anthropic", { status: 200, body: { stop_reason: "pause_turn", content: [said] } }],
  ["anthropic", { status: 200, body: { stop_reason: "end_turn", content: [said, { type: "tool_use" }] } }],
  ["openai", { status: 200, body: { status: "cancelled", output: [] } }],
  ["openai", { status: 200, body: { status: "failed", error: { code: "server_error", message: "Oops" }, output: [] } }],
  ["compatible", completion({ content: "Hi" }, "error")],
  ["compatible", completion({ content: "Hi" }, null)],
  ["compatible", completion({ content: "Hi" }, "tool_calls")],
])("%s never takes an unfinished reply for a finished one (%#)", async (provider, reply) => {
  const { model } = await scripted(provider, [reply]);
  await expect(model(WITH_TOOL, CALL)).rejects.toThrow(ModelFailure);
});

test("the calls of a truncated reply are not passed on", async () => {
  const { model } = await scripted("anthropic", [
    { status: 200, body: { stop_reason: "max_tokens", content: [said, toolUse] } },
  ]);
  expect(await model(WITH_TOOL, CALL)).toMatchObject({ stop: "truncated", calls: [] });
});
