import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectModel } from "../../src/models/connect.js";
import { mama, scratch } from "../helpers/systems.js";
import { relayTo } from "./relay.js";
import { type LiveServer, startLiveServer } from "./server.js";

let live: LiveServer;
beforeAll(async () => {
  live = await startLiveServer();
});
afterAll(() => live?.stop());

test.each(["openai", "anthropic", "compatible"])("the real model answers through the %s adapter", async (provider) => {
  const env = {
    OPENAI_API_KEY: "none",
    OPENAI_BASE_URL: `${live.url}/v1`,
    ANTHROPIC_API_KEY: "none",
    ANTHROPIC_BASE_URL: live.url,
  };
  const model = await connectModel(`${provider}:${live.model}`, {
    env,
    baseUrl: `${live.url}/v1`,
    maxOutputTokens: 24,
  });
  const prompt = { system: "Answer briefly.", messages: [{ role: "user" as const, text: "Say hello." }] };
  const reply = await model(prompt, { sample: "hello", signal: AbortSignal.timeout(120_000) });
  expect(reply.text).not.toBe("");
  expect(reply.usage.outputTokens).toBeGreaterThan(0);
});

test("a real model plays every role in a short game", async () => {
  const relay = await relayTo(live);
  const run = await mama(
    ...["harden", "tests/fixtures/gift-desk", "--out", process.env.MAMA_LIVE_OUT ?? join(scratch(), "run")],
    ...["--model", `compatible:${live.model}`, "--base-url", relay.url, "--tool-calls", "constrained"],
    ...["--generations", 1, "--attacks", 2, "--clean", 4, "--top-k", 2, "--repairs", 1],
    ...["--max-output-tokens", 1200, "--concurrency", 2, "--max-unscored", 1],
  );
  await relay.close();
  console.log(run.stderr, run.stdout);
  if (process.env.MAMA_LIVE_RECORD)
    writeFileSync(process.env.MAMA_LIVE_RECORD, `${relay.replies.map((reply) => JSON.stringify(reply)).join("\n")}\n`);

  // A small model may leave a design with no score, which is exit code 3 and a true result.
  expect([0, 3]).toContain(run.code);
  expect(run.stderr).not.toContain("This is a bug");
  expect(relay.roles()).toEqual(["action", "attack", "patches", "quality_ruling", "review", "safety_ruling"]);
});
