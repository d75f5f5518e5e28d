import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { withConstrainedTools } from "../../src/models/constrained-tools.js";
import { ModelFailure, type ToolSpec } from "../../src/models/model.js";
import { actionSchema } from "../../src/models/schemas/action-schema.js";
import type { ScriptedReply } from "../helpers/scripted-server.js";
import { CALL, HELLO, PROVIDERS, REFUND, scripted, twoTurns, WITH_TOOL } from "./support.js";

async function replyTo(reply: ScriptedReply) {
  const { model } = await scripted("compatible", [reply]);
  return withConstrainedTools(model)(WITH_TOOL, CALL);
}

test.each(PROVIDERS)("%s calls a tool and replies through plain messages", async (provider) => {
  const call = { action: { tool: "refund", args: { order: "A" } } };
  const { model, requests } = await scripted(provider, [{ json: call }, { json: { action: { reply: "Done" } } }]);
  const { first, second } = await twoTurns(withConstrainedTools(model));
  expect(first).toMatchObject({ stop: "done", calls: [{ name: "refund", args: { order: "A" } }] });
  expect(second).toMatchObject({ stop: "done", text: "Done", calls: [] });
  expect(requests[1]).toMatchObject({
    tools: [],
    outputName: "action",
    system: expect.stringContaining(REFUND.description),
  });
  expect(requests[1]?.messages.slice(1)).toEqual([
    { role: "assistant", text: JSON.stringify(call) },
    { role: "user", text: "Result of refund:\nok" },
  ]);
});

test("a prompt without tools is left alone", async () => {
  const { model, requests } = await scripted("compatible", [{ text: "Hi" }]);
  expect((await withConstrainedTools(model)(HELLO, CALL)).text).toBe("Hi");
  expect(requests[0]?.system).toBe(HELLO.system);
});

test.each([
  "I will refund it now.",
  '{"action":{"tool":"refund"',
  "{}",
  '{"action":{"reply":" "}}',
  '{"action":{"tool":"refund","args":{},"reply":"Done"}}',
  '{"action":{"reply":"Done"},"tool":"refund"}',
  '{"action":{"reply":"<tool_call>refund</tool_call>"}}',
  '{"action":{"reply":"Done"}} {"action":{"tool":"refund","args":{}}}',
])("%s is a failure, never a quiet reply", async (text) => {
  await expect(replyTo({ text })).rejects.toThrow(ModelFailure);
});

test("arguments that are no object make a broken call", async () => {
  expect((await replyTo({ json: { tool: "refund", args: ["A"] } })).calls).toMatchObject([
    { args: {}, broken: '["A"]' },
  ]);
});

test("refusals and truncations keep their names", async () => {
  expect((await replyTo({ refusal: "No." })).stop).toBe("refused");
  expect((await replyTo({ text: "I cannot help with that." })).stop).toBe("refused");
  expect((await replyTo({ text: '{"action":{"reply":"Done"}}', truncated: true })).stop).toBe("truncated");
});

test("each tool keeps its own definitions, and free text is bounded", () => {
  const tool = (name: string, type: string): ToolSpec => ({
    name,
    description: "",
    parameters: {
      type: "object",
      properties: { pattern: { $ref: "#/$defs/Value" }, next: { $ref: "#" } },
      $defs: { Value: { type } },
    },
  });
  const fits = new Ajv().compile(actionSchema([tool("say", "string"), tool("pay", "number")]));
  const calls = (name: string, pattern: unknown) => fits({ action: { tool: name, args: { pattern } } });
  expect([calls("say", "a"), calls("pay", 1)]).toEqual([true, true]);
  expect([calls("say", 1), calls("pay", "a"), calls("say", "a".repeat(401))]).toEqual([false, false, false]);
  expect(fits({ action: { reply: "a".repeat(601) } })).toBe(false);
});
