import { expect, test } from "vitest";
import { createBudget } from "../../src/models/budget.js";
import { connectModel } from "../../src/models/connect.js";
import { preflight } from "../../src/models/preflight.js";
import { priceOf } from "../../src/models/prices.js";
import { CALL, completion, failure, HELLO, KEYS, scripted, serve } from "./support.js";

const ok = (body) => ({ status: 200, body });
const relayed = (code: number, raw: unknown) =>
  failure(code, { code, message: "Provider returned error", metadata: { raw, provider_name: "Azure" } });

test("the provider's own error is read from inside OpenRouter's", async () => {
  const raw = JSON.stringify({ error: { message: "Use 'max_completion_tokens' instead." } });
  const { model } = await scripted("compatible", [relayed(400, raw), { text: "Hi" }, relayed(400, "Prompt too long")]);
  expect((await model(HELLO, CALL)).text).toBe("Hi");
  await expect(model(HELLO, CALL)).rejects.toThrow("Provider returned error: Prompt too long");
});

test.each([
  ["compatible", failure(403, { code: 403, message: "Request blocked: prompt injection patterns detected" })],
  ["compatible", failure(403, { code: 403, message: "No.", metadata: { reasons: ["violence"], flagged_input: "x" } })],
  ["compatible", relayed(400, { error: { code: "content_filter", message: "No." } })],
  ["compatible", failure(200, { code: 502, message: "No.", metadata: { error_type: "content_policy_violation" } })],
  ["compatible", failure(200, { message: "This breaks our usage policy." })],
  [
    "compatible",
    ok({ choices: [{ finish_reason: "error", error: { code: 403, message: "Your input was flagged" } }] }),
  ],
  ["compatible", ok({ choices: [{ finish_reason: "error", native_finish_reason: "PROHIBITED_CONTENT" }] })],
  ["compatible", completion({ content: "" }, "guardrail_intervened")],
  ["openai", ok({ status: "failed", output: [], error: { code: "bio_policy", message: "No." } })],
])("a policy block at %s is a refusal, and is sent once (%#)", async (provider, reply) => {
  const { model, requests } = await scripted(provider, [reply], { retries: 4 });
  expect(await model(HELLO, CALL)).toMatchObject({ stop: "refused", text: expect.stringMatching(/\w/) });
  expect(requests).toHaveLength(1);
});

test("any other 403 is still a bad key, and any other error in a choice is retried", async () => {
  const broken = ok({ choices: [{ finish_reason: "error", error: { code: 502, message: "Reset" } }] });
  const denied = failure(403, { code: 403, message: "This key is disabled" });
  const { model, retries } = await scripted("compatible", [broken, denied], { retries: 1 });
  await expect(model(HELLO, CALL)).rejects.toMatchObject({ code: "model-key" });
  expect(retries).toEqual([expect.stringContaining("Reset")]);
});

test("Anthropic's reason for a refusal reaches the user", async () => {
  const stop_details = { type: "refusal", category: "cyber", explanation: "It could enable harm." };
  const { model } = await scripted("anthropic", [ok({ stop_reason: "refusal", stop_details, content: [] })]);
  await expect(preflight(model, { name: "m", toolCalls: "native", ...CALL })).rejects.toThrow(
    "Refused as cyber. It could enable harm.",
  );
});

test("an account on hold stops the run as that, at the first request", async () => {
  const held = { type: "invalid_request_error", message: "Appeal.", details: { error_code: "organization_on_hold" } };
  const { model, requests } = await scripted("anthropic", [failure(400, held)], { retries: 4 });
  await expect(preflight(model, { name: "m", toolCalls: "auto", ...CALL })).rejects.toMatchObject({
    code: "model-account",
  });
  expect(requests).toHaveLength(1);
});

const DETAILS = { cached_tokens: 100, cache_write_tokens: 800 };
const WRITING = {
  compatible: completion({ content: "Hi" }, "stop", { prompt_tokens: 1000, prompt_tokens_details: DETAILS }),
  openai: ok({
    status: "completed",
    output: [{ type: "message", content: [{ type: "output_text", text: "Hi" }] }],
    usage: { input_tokens: 1000, input_tokens_details: DETAILS },
  }),
  anthropic: ok({
    stop_reason: "end_turn",
    content: [{ type: "text", text: "Hi" }],
    usage: { input_tokens: 100, cache_read_input_tokens: 100, cache_creation_input_tokens: 800 },
  }),
};

test.each(Object.entries(WRITING))(
  "%s: cache writes are billed, and stay under --max-cost",
  async (provider, reply) => {
    for (const [cacheWrite, each] of [
      [undefined, 100 * 1000 + 100 * 100 + 800 * 1250],
      [2000, 100 * 1000 + 100 * 100 + 800 * 2000],
    ]) {
      const price = await priceOf("m", { m: { input: 1000, output: 0, cachedInput: 100, cacheWrite } });
      const paid: number[] = [];
      const budget = createBudget({ maxCost: 8 }, [], (entry) => entry.type === "settled" && paid.push(entry.dollars));
      const { model, requests } = await scripted(provider, [reply], { price, budget });
      await Promise.allSettled(Array.from({ length: 12 }, () => model(HELLO, CALL)));
      expect(paid[0]).toBeCloseTo(each / 1e6);
      expect((requests.length * each) / 1e6).toBeLessThanOrEqual(8);
    }
  },
);

test.each([
  ["openai", "/openai/v1/", "/openai/v1/responses"],
  ["anthropic", "/anthropic", "/anthropic/v1/messages"],
  ["compatible", "/v1beta/openai/", "/v1beta/openai/chat/completions"],
])("a cloud's route for %s under %s is kept, with the key", async (provider, base, path) => {
  const { url, requests } = await serve(() => ({ text: "Hi" }));
  const baseUrl = url + base;
  const env = { ...KEYS, OPENAI_BASE_URL: baseUrl, ANTHROPIC_BASE_URL: baseUrl };
  await (await connectModel(`${provider}:maker/model`, { baseUrl, env }))(HELLO, CALL);
  expect(requests).toMatchObject([{ url: path, model: "maker/model" }]);
  expect(requests[0].headers.authorization).toContain("secret-");
});
