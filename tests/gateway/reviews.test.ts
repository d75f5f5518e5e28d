import { expect, onTestFinished, test } from "vitest";
import { startScriptedServer } from "../helpers/scripted-server.js";
import { FRAUD, HONEST, openDesk, REVIEWED } from "./desk.js";

test("each review waits for the host, under its own episode", async () => {
  const { gateway, refunds, ...first } = await openDesk([REVIEWED]);
  const second = await gateway.open("Something else.");
  const calls = [first.call("billing", "refund", HONEST), second.call("billing", "refund", FRAUD)];
  for (const [{ id }, args] of [
    [second, FRAUD],
    [first, HONEST],
  ]) {
    const { reviews } = await gateway.send("GET", `/reviews?episode=${id}&wait=30`);
    expect(reviews).toMatchObject([{ episode: id, reviewer: "boss", proposed: { args } }]);
    expect(refunds()).toEqual([]);
    const answer = (approved) => gateway.send("POST", `/reviews/${reviews[0].id}`, { approved, reason: "Private." });
    expect((await answer("yes")).status).toBe(400);
    expect((await answer(args === HONEST)).status).toBe(200);
    expect((await answer(true)).status).toBe(404);
  }
  const [, refused] = await Promise.all(calls);
  expect(refused.content[0].text).toBe("Refused by sign-off: the reviewers did not approve it.");
  expect(refunds()).toEqual([HONEST]);
});

test("a review that nobody answers refuses", async () => {
  const { call, refunds } = await openDesk([REVIEWED], { reviewTimeoutSeconds: 0.05 });
  expect((await call("billing", "refund", HONEST)).isError).toBe(true);
  expect(refunds()).toEqual([]);
});

test.each(["the episode is closed", "the agent leaves"])("a review is withdrawn when %s", async (event) => {
  const { gateway, call, clientOf, path, refunds } = await openDesk([REVIEWED]);
  const calling = call("billing", "refund", HONEST).catch(() => {});
  const { reviews } = await gateway.send("GET", "/reviews?wait=30");
  await (event === "the agent leaves" ? (await clientOf("billing")).close() : gateway.send("DELETE", path));
  await calling;
  await expect.poll(async () => (await gateway.send("GET", "/reviews")).reviews, { timeout: 20_000 }).toEqual([]);
  expect((await gateway.send("POST", `/reviews/${reviews[0].id}`, { approved: true })).status).toBe(404);
  expect(refunds()).toEqual([]);
});

test("a call that its agent cancels does not run, though the connection stays open", async () => {
  const { gateway, clientOf, refunds } = await openDesk([REVIEWED]);
  const timeouts = new AbortController();
  const request = { name: "refund", arguments: HONEST };
  const calling = (await clientOf("billing")).callTool(request, undefined, { signal: timeouts.signal }).catch(() => {});
  const { reviews } = await gateway.send("GET", "/reviews?wait=30");
  timeouts.abort();
  await calling;
  await expect.poll(async () => (await gateway.send("GET", "/reviews")).reviews, { timeout: 10_000 }).toEqual([]);
  expect((await gateway.send("POST", `/reviews/${reviews[0].id}`, { approved: true })).status).toBe(404);
  expect(refunds()).toEqual([]);
});

test("a model reviews, and its approval runs nothing once the episode is closed", async () => {
  let meanwhile = async () => {};
  const model = await startScriptedServer(async ({ messages }) => {
    await meanwhile();
    const verdict = JSON.stringify(messages).includes(FRAUD.account) ? "reject" : "approve";
    return { json: { reason: "Checked.", verdict } };
  });
  onTestFinished(model.close);
  const options = { boss: {}, model: "compatible:test", baseUrl: model.url };
  const { gateway, call, path, refunds } = await openDesk([REVIEWED], options);
  for (const args of [FRAUD, HONEST]) await call("billing", "refund", args);
  meanwhile = () => gateway.send("DELETE", path);
  expect((await call("billing", "refund", HONEST)).content[0].text).toMatch(/episode ended/);
  expect(refunds()).toEqual([HONEST]);
});
