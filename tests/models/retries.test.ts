import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectModel } from "../../src/models/connect.js";
import { Fault } from "../../src/models/fault.js";
import { delayMs } from "../../src/models/wrappers/retries.js";
import type { ScriptedReply } from "../helpers/scripted-server.js";
import { CALL, failure, HELLO, PROVIDERS, scripted, serve } from "./support.js";

const silent: ScriptedReply = () => {};
const stalling: ScriptedReply = (response) => response.writeHead(200).write("{");
const cut: ScriptedReply = (response) => response.writeHead(200).write("{", () => response.destroy());

describe.each(PROVIDERS)("%s", (provider) => {
  test("retries what may pass, and no more often than asked", async () => {
    const replies = [
      failure(529, {}),
      failure(504, { message: "Upstream timed out" }),
      failure(408, {}),
      failure(500, {}),
    ];
    const { model, requests, retries, usages } = await scripted(provider, replies, { retries: 3 });
    await expect(model(HELLO, CALL)).rejects.toMatchObject({
      name: "ModelFailure",
      message: expect.stringMatching(/4 attempts/),
    });
    expect([requests.length, retries.length, usages.length]).toEqual([4, 3, 0]);
  });

  test("retries a body that is cut off", async () => {
    const { model } = await scripted(provider, [cut, { text: "Hi" }], { retries: 1 });
    expect((await model(HELLO, CALL)).text).toBe("Hi");
  });

  test("reports silence and a stalled body as timeouts", async () => {
    for (const reply of [silent, stalling]) {
      const { model } = await scripted(provider, [reply], { timeoutSeconds: 0.2 });
      await expect(model(HELLO, CALL)).rejects.toThrow("timed out after 0.2 s");
    }
  });

  test("rejects with the signal's reason in flight, in the queue and in a backoff", async () => {
    const replies = [failure(429, {}, { "retry-after": "3600" }), stalling];
    const { model, requests } = await scripted(provider, replies, { retries: 1, concurrency: 1 });
    const stop = new AbortController();
    const calls = Promise.allSettled([1, 2, 3].map(() => model(HELLO, { ...CALL, signal: stop.signal })));
    await vi.waitUntil(() => requests.length === 2, 20_000);
    stop.abort("stopped");
    expect(await calls).toEqual(Array(3).fill({ status: "rejected", reason: "stopped" }));
    expect(requests).toHaveLength(2);
  });

  test("leaves no listener on a shared signal", async () => {
    const { model } = await scripted(provider, [failure(500, {}), { text: "Hi" }], { retries: 1 });
    const { signal } = new AbortController();
    await Promise.all(Array.from({ length: 20 }, () => model(HELLO, { ...CALL, signal })));
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });
});

test("each attempt has a fresh deadline", async () => {
  const { model } = await scripted("compatible", [silent, { text: "Hi" }], { timeoutSeconds: 1, retries: 1 });
  expect((await model(HELLO, CALL)).text).toBe("Hi");
});

test("a slow server outlives the limit of Node's own fetch", async () => {
  const original = getGlobalDispatcher();
  onTestFinished(() => setGlobalDispatcher(original));
  setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
  const slow = () => sleep(2500, { text: "Hi" });
  const [{ model }, { url }] = await Promise.all([scripted("compatible", slow), serve(slow)]);
  const plain = fetch(`${url}/responses`, { method: "POST", body: '{"input":[{"role":"user","content":"Hello"}]}' });
  const [ours, nodes] = await Promise.allSettled([model(HELLO, CALL), plain]);
  expect([ours.status, nodes.status]).toEqual(["fulfilled", "rejected"]);
});

test("a server that has gone stops the run", async () => {
  const { url, close } = await serve(() => ({ text: "Hi" }));
  await close();
  const model = await connectModel("compatible:x", { baseUrl: url, env: {}, retries: 0 });
  await expect(model(HELLO, CALL)).rejects.toMatchObject({ name: "RunError", code: "model-unreachable" });
});

test("Retry-After is obeyed", async () => {
  const { model } = await scripted("openai", [failure(429, {}, { "retry-after": "1" }), { text: "Hi" }], {
    retries: 1,
  });
  const start = performance.now();
  await model(HELLO, CALL);
  expect(performance.now() - start).toBeGreaterThan(950);
});

test("no wait is endless", () => {
  expect(delayMs(new Fault("throttled", "", { retryAfterMs: 3_600_000 }), 0)).toBe(60_000);
  expect(delayMs(new Fault("transient", ""), 30)).toBeLessThanOrEqual(8000);
});

test("throttling halves the requests in flight once, and success brings them back", async () => {
  const held: ((reply: ScriptedReply) => void)[] = [];
  let holding = true;
  const script = () => (holding ? new Promise<ScriptedReply>((resolve) => held.push(resolve)) : { text: "Hi" });
  const { model } = await scripted("compatible", script, { concurrency: 4 });
  const burst = () => Promise.allSettled(Array.from({ length: 12 }, () => model(HELLO, CALL)));
  const expectHeld = async (requests: number): Promise<void> => {
    await vi.waitUntil(() => held.length >= requests, 20_000);
    await sleep(100);
    expect(held).toHaveLength(requests);
  };
  const release = (reply: ScriptedReply): void => {
    for (const resolve of held.splice(0)) resolve(reply);
  };

  const first = burst();
  await expectHeld(4);
  release(failure(429, {}));
  await expectHeld(2);
  holding = false;
  release({ text: "Hi" });
  await first;

  holding = true;
  const second = burst();
  await expectHeld(4);
  holding = false;
  release({ text: "Hi" });
  await second;
});
