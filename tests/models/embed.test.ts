import { afterEach, expect, test, vi } from "vitest";
import { type BudgetEntry, CapReached, createBudget } from "../../src/models/budget.js";
import { type ConnectOptions, connectModel } from "../../src/models/connect.js";
import { embed } from "../../src/models/embed.js";
import { ModelFailure } from "../../src/models/model.js";
import { priceOf } from "../../src/models/prices.js";
import { type RecordedReply, withRecording } from "../../src/models/recording.js";
import { UserError } from "../../src/support/errors.js";
import type { ServerOptions } from "../helpers/scripted-server.js";
import { CALL, KEYS, serve } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const vectorOf = (text: string) => [text.length, Number(text) || 0.5];
const numbered = (count: number) => Array.from({ length: count }, (_, index) => String(index));
const answering = (data: unknown) => ({ embeddingFault: () => ({ status: 200, body: { data } }) });

async function connected(server: ServerOptions = {}, options: ConnectOptions = {}, provider = "compatible") {
  const { url, requests, embeddingRequests } = await serve(() => ({ text: "" }), { embed: vectorOf, ...server });
  const env = { ...KEYS, OPENAI_BASE_URL: url };
  const model = await connectModel(`${provider}:test`, {
    purpose: "embeddings",
    baseUrl: url,
    env,
    retries: 0,
    ...options,
  });
  return { model, requests, sent: embeddingRequests };
}

test.each([
  ["openai", ["secret-openai", "secret-openai-header"]],
  ["compatible", ["secret-mama"]],
  ["ollama", []],
])("%s gives vectors as numbers, and receives its own credentials and no others", async (provider, own) => {
  for (const variable of [...Object.keys(KEYS), "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"])
    vi.stubEnv(variable, "secret-of-the-process");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-proxy: secret-openai-header");
  const { model, requests, sent } = await connected({}, {}, provider);
  expect(await embed(model, ["ab", "7", ""], CALL)).toEqual(["ab", "7", " "].map(vectorOf));
  expect(sent.map(({ body }) => body)).toEqual([{ model: "test", input: ["ab", "7", " "], encoding_format: "float" }]);
  expect((JSON.stringify(sent).match(/secret-[\w-]+/g) ?? []).sort()).toEqual(own);
  expect(requests).toEqual([]);
});

test("anthropic is refused for embeddings, before its key is asked for", async () => {
  const error = await connectModel("anthropic:x", { purpose: "embeddings", env: {} }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.code).toBe("no-embeddings");
});

test.each([
  [0, []],
  [128, [128]],
  [257, [128, 128, 1]],
])("%i texts go in batches of %j, and keep their order", async (count, sizes) => {
  const { model, sent } = await connected();
  expect(await embed(model, numbered(count), CALL)).toEqual(numbered(count).map(vectorOf));
  expect(sent.map(({ texts }) => texts.length)).toEqual(sizes);
});

test("each batch is recorded as a sample of its own, and a replay sends nothing", async () => {
  const { model, sent } = await connected();
  const texts = Array(256).fill("same");
  const earlier = new Map<string, RecordedReply>();
  const record = (call: RecordedReply) => earlier.set(call.key, JSON.parse(JSON.stringify(call)));
  const recorded = withRecording(model, "test", { earlier, record });
  const first = await embed(recorded, texts, CALL);
  expect(await embed(recorded, texts, CALL)).toEqual(first);
  expect(sent).toHaveLength(2);
});

test.each([
  [
    "out of order",
    [
      { index: 1, embedding: [2] },
      { index: 0, embedding: [1] },
    ],
  ],
  ["without the index 0", [{ index: 1, embedding: [2] }, { embedding: [1] }]],
  ["without indexes", [{ embedding: [1] }, { embedding: [2] }]],
])("vectors %s find their texts", async (_, data) => {
  const { model } = await connected(answering(data));
  expect(await embed(model, ["a", "b"], CALL)).toEqual([[1], [2]]);
});

test.each([
  [[{ embedding: [1] }], "1 vectors for 2 texts"],
  [
    [
      { index: 1, embedding: [1] },
      { index: 1, embedding: [2] },
    ],
    "indexes",
  ],
  [[{ embedding: [1] }, { embedding: [] }], "malformed at data.1.embedding"],
  [[{ embedding: [1] }, { embedding: [null] }], "malformed"],
  [[{ embedding: [1] }, { embedding: "AACAPw==" }], "malformed"],
  [[{ embedding: [1] }, { embedding: [1, 2] }], "1 and 2 dimensions"],
])("the answer %j fails the call", async (data, cause) => {
  const { model } = await connected(answering(data));
  const error = await embed(model, ["a", "b"], CALL).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelFailure);
  expect(error.message).toContain(cause);
});

test("a batch of other dimensions fails the call, and no more are sent", async () => {
  const { model, sent } = await connected({ embed: (text) => (Number(text) < 128 ? [1] : [1, 2]) });
  await expect(embed(model, numbered(300), CALL)).rejects.toThrow("1 and 2 dimensions");
  expect(sent).toHaveLength(2);
});

test("throttling and a silent server are retried", async () => {
  const faults = [{ status: 429, body: {}, headers: { "retry-after": "0" } }, () => {}];
  const causes: string[] = [];
  const { model } = await connected(
    { embeddingFault: () => faults.shift() },
    { retries: 4, timeoutSeconds: 1, onRetry: ({ cause }) => causes.push(cause) },
  );
  expect(await embed(model, ["a"], CALL)).toEqual([vectorOf("a")]);
  expect(causes.join()).toMatch(/429.*timed out/);
});

test("a filter fails the call, a server without embeddings stops the run, and an abort gives its reason", async () => {
  const filtered = await connected({ embeddingFault: () => ({ status: 400, body: { code: "content_filter" } }) });
  await expect(embed(filtered.model, ["a"], CALL)).rejects.toThrow(/refused the texts/);
  const { model } = await connected({ embed: undefined });
  await expect(embed(model, ["a"], CALL)).rejects.toMatchObject({ code: "model-not-found" });
  await expect(embed(model, ["a"], { ...CALL, signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
});

test("the budget counts each batch at its price, and sets no output tokens aside", async () => {
  const books: BudgetEntry[] = [];
  const budget = createBudget({ maxCalls: 1, maxTokens: 8000 }, [], (entry) => books.push(entry));
  const { model } = await connected({}, { budget, price: await priceOf("openai:text-embedding-3-small") });
  await expect(embed(model, Array(129).fill("abc"), CALL)).rejects.toThrow(CapReached);
  expect(books[1]).toMatchObject({ type: "settled", usage: { inputTokens: 128, outputTokens: 0 } });
  expect(books[1]).toHaveProperty("dollars", expect.closeTo((128 * 0.02) / 1e6, 10));
});
