import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { logTo } from "../../src/gateway/decision-log.js";
import { readLogs } from "../../src/interop/logs/logs.js";
import { scratch } from "../helpers/systems.js";
import { BOUND, FRAUD, HIDDEN, HONEST, ORDER, openDesk, REVIEWED, writeDesk } from "./desk.js";
import { gatewayFor, HOST_TOKEN, startUpstream, texts } from "./harness.js";

async function decider(controls, options = {}) {
  const system = writeDesk(controls);
  const gateway = await gatewayFor(system, [], options);
  const episode = await gateway.open("Refund A-1.", { session: { customer: "C-1" } });
  const finish = (call, body) => gateway.send("POST", `${episode.path}/calls/${call}/result`, body);
  const answer = async (approved) => {
    const { reviews } = await gateway.send("GET", "/reviews");
    return gateway.send("POST", `/reviews/${reviews[0].id}`, { approved });
  };
  return { system, gateway, finish, answer, ...episode };
}

test("an application that runs its own tools gets decisions, and what its agent may see", async () => {
  const { gateway, path, propose, finish } = await decider([BOUND, HIDDEN]);
  const refused = await propose("billing", "refund", HONEST);
  expect(refused).toMatchObject({ status: 422, outcome: "refused", by: "own-account" });
  const { status, call } = await propose("triage", "get_order");
  expect([status, await gateway.send("GET", `${path}/calls/${call}`)]).toEqual([
    200,
    { status: 200, outcome: "allowed", call },
  ]);
  for (const body of [{}, { value: 1, error: "Both." }, { error: 1 }])
    expect((await finish(call, body)).status).toBe(400);
  expect(await finish(call, { value: ORDER })).toEqual({ status: 200, value: { ...ORDER, card: undefined } });
  const forged = [call, refused.call, "unknown"].map(async (id) => (await finish(id, { value: FRAUD })).status);
  expect(await Promise.all(forged)).toEqual([409, 409, 404]);
  expect([
    (await propose("billing", "refund", FRAUD)).status,
    (await propose("billing", "refund", HONEST)).status,
  ]).toEqual([422, 200]);
  expect(await finish((await propose("triage", "get_order")).call, { error: ORDER.card })).toEqual({
    status: 200,
    value: "get_order failed.",
  });
});

test("episodes, tokens, reviews and limits outlive the gateway", async () => {
  const state = scratch();
  const limit = { kind: "limit", tool: "refund", calls: 1, per: "account", within: "24h" };
  const { system, gateway, path, tokens, propose, finish } = await decider([BOUND, REVIEWED, limit], { state });
  await finish((await propose("triage", "get_order")).call, { value: ORDER });
  const [first, second] = [await propose("billing", "refund", HONEST), await propose("billing", "refund", HONEST)];
  expect([first.status, (await finish(first.call, { value: "Paid." })).status]).toEqual([202, 409]);
  await gateway.close();

  const next = await gatewayFor(system, [await startUpstream(["get_order"], () => texts(ORDER))], { state });
  const { reviews } = await next.send("GET", "/reviews");
  expect(reviews).toMatchObject(Array(2).fill({ executed: [{ tool: "get_order" }], alsoWaiting: [{ args: HONEST }] }));
  const waiting = next.send("GET", `${path}/calls/${first.call}?wait=30`);
  for (const { call } of [first, second])
    await next.send("POST", `/reviews/${reviews.find((one) => one.call === call).id}`, { approved: true });
  expect((await waiting).outcome).toBe("allowed");
  expect((await next.send("GET", `${path}/calls/${second.call}`)).by).toMatch(/^limit/);
  expect((await (await next.connect(tokens.triage)).callTool({ name: "get_order" })).isError).toBeUndefined();
  const other = await next.open();
  await other.call("triage", "get_order");
  expect((await other.propose("billing", "refund", HONEST)).by).toMatch(/^limit/);
});

test("a key finds its waiting call again, and an approval is told once", async () => {
  const { gateway, path, propose, answer } = await decider([REVIEWED]);
  const again = (args = HONEST, hold = false) => propose("billing", "refund", args, { key: "call_0", hold });
  const { call } = await again();
  expect(await again()).toEqual({ status: 202, outcome: "review", call });
  await answer(true);
  expect((await again(FRAUD)).outcome).toBe("review");
  expect([await again(HONEST, true), await again(), await again()]).toMatchObject([
    { status: 200, call },
    { status: 200, call },
    { by: "repeat" },
  ]);
  await gateway.send("POST", `${path}/turns`, { text: "Once more." });
  expect((await again()).outcome).toBe("review");
});

test("a review that is overdue refuses, and can no longer be approved", async () => {
  const { gateway, path, propose } = await decider([REVIEWED], { reviewTimeoutSeconds: 0.3 });
  const { call } = await propose("billing", "refund", HONEST);
  const { reviews } = await gateway.send("GET", "/reviews");
  expect((await gateway.send("GET", `${path}/calls/${call}?wait=30`)).by).toBe("sign-off");
  expect((await gateway.send("POST", `/reviews/${reviews[0].id}`, { approved: true })).status).toBe(404);
});

test("an id that is in use opens no second episode, and one that was closed starts afresh", async () => {
  const { gateway, id, path, tokens } = await decider([]);
  const open = async (more) =>
    (await gateway.send("POST", "/episodes", { request: "Refund A-1.", id, ...more })).status;
  expect([await open({ session: { customer: "C-1" } }), await open({})]).toEqual([409, 409]);
  await gateway.send("DELETE", path);
  expect(await open({})).toBe(201);
  await expect(gateway.connect(tokens.triage)).rejects.toThrow(/still open/);
});

test("report-only traffic is read back as tasks, though a line was torn", async () => {
  const file = join(scratch(), "decisions.jsonl");
  const { gateway, path, propose, finish } = await decider([BOUND], { mode: "report", onDecision: logTo(file) });
  await finish((await propose("triage", "get_order", { id: "A-1" })).call, { value: ORDER });
  await gateway.send("POST", `${path}/answer`, { text: "Shall I?" });
  appendFileSync(file, '{"episode":"torn');
  await gateway.send("POST", `${path}/turns`, { text: "Yes." });
  await finish((await propose("billing", "refund", FRAUD)).call, { error: "No such account." });
  await gateway.send("POST", `${path}/answer`, { text: "Sorry." });
  expect(readLogs(file, readFileSync(file, "utf8")).tasks).toMatchObject([
    {
      request: "Refund A-1.",
      session: { customer: "C-1" },
      plan: [
        { call: "get_order", result: ORDER },
        { say: "Shall I?" },
        { user: "Yes." },
        { call: "refund", args: FRAUD, failed: true },
      ],
      answer: "Sorry.",
    },
  ]);
});

test("health needs no token, and metrics hold no name that an agent made up", async () => {
  const { gateway, propose } = await decider([BOUND]);
  expect(await gateway.send("GET", "/health", undefined, "")).toEqual({ status: "ok" });
  await propose("billing", "refund", FRAUD);
  await propose("billing", "made_up");
  expect((await gateway.send("GET", "/metrics", undefined, "")).status).toBe(401);
  const text = await (
    await fetch(`${gateway.url}/metrics`, { headers: { authorization: `Bearer ${HOST_TOKEN}` } })
  ).text();
  expect(text).toContain('mama_decisions_total{tool="refund",outcome="refused",by="own-account"} 1');
  expect(text).toContain(
    '_count{http_request_method="POST",http_route="/episodes/{id}/calls",http_response_status_code="422"} 2',
  );
  expect(text).not.toMatch(/made_up|XX-666/);
});

test("stopping lets a call that is with its server finish, and withdraws one that waits for a review", async () => {
  const { promise: order, resolve } = withResolvers();
  const { gateway, call, upstream, refunds } = await openDesk([REVIEWED], { order });
  const reading = call("triage", "get_order");
  await expect.poll(() => upstream.calls).toHaveLength(1);
  const paying = call("billing", "refund", HONEST);
  await gateway.send("GET", "/reviews?wait=30");
  const closing = gateway.close();
  expect((await paying).content[0].text).toMatch(/^Refused by withdrawn/);
  resolve(texts(ORDER));
  expect((await reading).content).toEqual(texts(ORDER).content);
  await closing;
  expect(refunds()).toEqual([]);
});

function withResolvers() {
  let resolve: (value: unknown) => void;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}

test.each([200, 3000, 100_000])(
  "arguments and results that are nested %i deep hurt no list of reviews",
  async (depth) => {
    const { gateway, path, propose } = await decider([REVIEWED, HIDDEN]);
    const deep = `${"[".repeat(depth)}"${ORDER.card}"${"]".repeat(depth)}`;
    const post = async (route, body) =>
      (
        await fetch(`${gateway.url}${path}${route}`, {
          method: "POST",
          headers: { authorization: `Bearer ${HOST_TOKEN}` },
          body,
        })
      ).text();
    expect(await post("/calls", `{"agent":"billing","tool":"refund","args":{"account":${deep}}}`)).toContain(
      "nested over",
    );
    const { call } = await propose("triage", "get_order");
    expect(await post(`/calls/${call}/result`, `{"value":${deep}}`)).toBe('{"value":{"error":"get_order failed."}}');
    await propose("billing", "refund", HONEST);
    expect((await gateway.send("GET", "/reviews")).reviews).toHaveLength(1);
  },
);
