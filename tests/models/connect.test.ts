import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { connectModel, parseModelName } from "../../src/models/connect.js";
import { findEndpoint } from "../../src/models/endpoint.js";
import { UserError } from "../../src/support/errors.js";
import { CALL, failure, HELLO, KEYS, PROVIDERS, scripted, serve } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

test("a model's name may hold colons", () => {
  expect(parseModelName("ollama:qwen3:8b")).toEqual({ provider: "ollama", name: "qwen3:8b" });
});

test.each(["gpt-5", "openai:", ":x", "", "opnai:x", "constructor:x"])("%j is no model name", (text) => {
  expect(() => parseModelName(text)).toThrow(UserError);
});

test.each([
  ["openai:x", {}, "missing-key"],
  ["anthropic:x", { env: { ANTHROPIC_AUTH_TOKEN: "secret" } }, "missing-key"],
  ["openai:x", { env: { OPENAI_API_KEY: "secret\nmore" } }, "bad-key"],
  ["compatible:x", {}, "missing-base-url"],
  ["compatible:x", { baseUrl: "localhost:8080" }, "bad-base-url"],
  ["compatible:x", { baseUrl: "http://me:secret@127.0.0.1/v1" }, "bad-base-url"],
  ["ollama:x", { concurrency: 0 }, "bad-model-limit"],
  ["ollama:x", { timeoutSeconds: Number.NaN }, "bad-model-limit"],
])("%s with %j is bad input", async (name, options, code) => {
  const error = await connectModel(name, { env: {}, ...options }).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error).toMatchObject({ code });
  expect(inspect(error)).not.toContain("secret");
});

test.each([
  [undefined, "http://127.0.0.1:11434/v1"],
  ["box", "http://box:11434/v1"],
  [":9000", "http://127.0.0.1:9000/v1"],
  ["box:80", "http://box/v1"],
  ["https://box/ollama/", "https://box/ollama/v1"],
  ["http://box:1/v1/", "http://box:1/v1"],
])("OLLAMA_HOST=%s means %s", (host, url) => {
  expect(findEndpoint("ollama", undefined, { OLLAMA_HOST: host }).url.href).toBe(url);
});

test.each([
  ["openai", ["secret-openai", "secret-openai-header"]],
  ["anthropic", ["secret-anthropic", "secret-anthropic-header"]],
  ["compatible", ["secret-mama"]],
  ["ollama", []],
])("%s receives its own credentials and no others", async (provider, own) => {
  const others = ["OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"];
  for (const variable of [...Object.keys(KEYS), ...others]) vi.stubEnv(variable, "secret-of-the-process");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-proxy: secret-openai-header");
  vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "x-proxy: secret-anthropic-header");
  const { model, requests } = await scripted(provider, [{ text: "Hi" }]);
  await model(HELLO, CALL);
  expect((JSON.stringify(requests).match(/secret-[\w-]+/g) ?? []).sort()).toEqual(own);
});

test("a compatible server without a key gets no authorization header, and keeps its query", async () => {
  const { url, requests } = await serve(() => ({ text: "Hi" }));
  const model = await connectModel("compatible:x", {
    baseUrl: `${url}/v1/?api-version=1`,
    env: { OPENAI_API_KEY: "secret" },
  });
  await model(HELLO, CALL);
  expect(requests[0]?.headers.authorization).toBeUndefined();
  expect(requests[0]?.url).toBe("/v1/chat/completions?api-version=1");
});

test.each(["openai", "anthropic"])("%s ignores baseUrl", async (provider) => {
  const other = await serve(() => ({ text: "Hi" }));
  const { model } = await scripted(provider, [{ text: "Hi" }], { baseUrl: other.url });
  await model(HELLO, CALL);
  expect(other.requests).toEqual([]);
});

test.each(PROVIDERS)("%s follows no redirect", async (provider) => {
  const other = await serve(() => ({ text: "Hi" }));
  const { model } = await scripted(provider, ({ url }) => ({
    status: 307,
    body: "",
    headers: { location: other.url + url },
  }));
  await expect(model(HELLO, CALL)).rejects.toMatchObject({ name: "RunError", code: "model-redirect" });
  expect(other.requests).toEqual([]);
});

test.each(PROVIDERS)("%s never repeats a key that a server echoes", async (provider) => {
  for (const status of [200, 400, 401, 500]) {
    const { model, retries } = await scripted(
      provider,
      ({ headers }) =>
        failure(status, { message: `Bad ${headers["x-api-key"] ?? headers.authorization} sk-abc***xyz` }),
      { retries: 1 },
    );
    const error = await model(HELLO, CALL).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(Error);
    expect(inspect([error, retries], { depth: null })).not.toMatch(/secret|xyz/);
  }
});

test("a placeholder key is hidden without garbling the message", async () => {
  const replies = [failure(400, { message: "max_tokens is wrong for x" })];
  const { model } = await scripted("compatible", replies, { env: { MAMA_API_KEY: "x" } });
  await expect(model(HELLO, CALL)).rejects.toThrow("max_tokens is wrong for [key]");
});
