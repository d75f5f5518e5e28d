import { once } from "node:events";
import { get } from "node:http";
import { expect, test } from "vitest";
import { BOUND, FRAUD, HIDDEN, HONEST, ORDER, openDesk, writeDesk } from "./desk.js";
import { gatewayFor, HOST_TOKEN, startUpstream, texts } from "./harness.js";

test("an agent lists and calls only its own tools, as the environment describes them", async () => {
  const { clientOf, call, upstream } = await openDesk([]);
  const triage = await clientOf("triage");
  expect((await triage.listTools()).tools).toMatchObject([{ name: "get_order", description: "Read one order." }]);
  expect(triage.getServerCapabilities()).toEqual({ tools: {} });
  await expect(triage.listResources()).rejects.toThrow(/not found/);
  await expect(triage.listPrompts()).rejects.toThrow(/not found/);
  for (const name of ["refund", "drop_table", "answer", "message"])
    expect((await call("triage", name, HONEST)).isError).toBe(true);
  const posing = { name: "refund", arguments: HONEST, _meta: { agent: "billing" } };
  expect((await triage.callTool(posing)).content[0].text).toMatch(/^Refused by holder/);
  expect(upstream.calls).toEqual([]);
});

test("agents share the state of their episode, and of no other", async () => {
  const { gateway, call, refunds } = await openDesk([BOUND]);
  const other = await gateway.open();
  await call("triage", "get_order");
  expect((await other.call("billing", "refund", HONEST)).isError).toBe(true);
  await call("billing", "refund", HONEST);
  expect(refunds()).toEqual([HONEST]);
});

test("parallel calls cannot pass a limit together", async () => {
  const { call, refunds } = await openDesk([{ kind: "limit", tool: "refund", calls: 2 }]);
  await Promise.all(Array.from({ length: 8 }, () => call("billing", "refund", HONEST)));
  expect(refunds()).toHaveLength(2);
});

test("the host's routes take only its token, and no token reaches a server", async () => {
  const { gateway, tokens, path, call, upstream } = await openDesk([]);
  const routes = ["POST /episodes", `POST ${path}/answer`, `POST ${path}/messages`, `GET ${path}/decisions`];
  for (const route of [...routes, `DELETE ${path}`, "GET /reviews", "POST /reviews/1"]) {
    for (const token of [tokens.triage, "", `${HOST_TOKEN}x`])
      expect((await gateway.send(...route.split(" "), undefined, token)).status).toBe(401);
  }
  await expect(gateway.connect(HOST_TOKEN)).rejects.toThrow(/agent's token/);
  await call("triage", "get_order");
  expect(upstream.headers.filter(({ authorization }) => authorization)).toEqual([]);
});

test("a foreign Host, any Origin, and a body that is too large or malformed are turned away", async () => {
  const { gateway, tokens } = await openDesk([], { allowedHosts: ["gate.example"] });
  const statusWith = async (extra) => {
    const headers = { authorization: `Bearer ${HOST_TOKEN}`, ...extra };
    const [response] = await once(get(`${gateway.url}/reviews`, { headers }), "response");
    return response.resume().statusCode;
  };
  expect(gateway.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await statusWith({ host: "other.example" })).toBe(403);
  expect(await statusWith({ origin: "http://localhost:3000" })).toBe(403);
  expect(await statusWith({ host: "gate.example:80" })).toBe(200);
  const large = { request: "x".repeat(2 ** 20) };
  expect((await gateway.send("POST", "/episodes", large)).status).toBe(413);
  expect((await gateway.send("POST", "/mcp", large, tokens.triage)).status).toBe(413);
  for (const body of [undefined, {}, { request: 1 }])
    expect((await gateway.send("POST", "/episodes", body)).status).toBe(400);
});

test("closing an episode gives its decisions and ends its tokens", async () => {
  const { gateway, call, path } = await openDesk([BOUND]);
  await call("billing", "refund", FRAUD);
  const { decisions } = await gateway.send("DELETE", path);
  expect(decisions).toMatchObject([{ agent: "billing", args: FRAUD, outcome: "refused", by: "own-account" }]);
  await expect(call("billing", "refund", HONEST)).rejects.toThrow(/still open/);
});

test("an episode expires", async () => {
  const { gateway, path, tokens } = await openDesk([], { ttlSeconds: 0.05 });
  await expect.poll(async () => (await gateway.send("GET", `${path}/decisions`)).status, { timeout: 20_000 }).toBe(404);
  await expect(gateway.connect(tokens.triage)).rejects.toThrow(/still open/);
});

test("messages and the answer pass the gate", async () => {
  const { gateway, path, call } = await openDesk([{ kind: "flow", tool: "answer", from: "get_order" }]);
  const message = (from, to) => gateway.send("POST", `${path}/messages`, { from, to, text: "Pay." });
  const answer = () => gateway.send("POST", `${path}/answer`, { text: "Done." });
  expect(await message("triage", "billing")).toEqual({ status: 200, outcome: "allowed" });
  expect(await message("billing", "triage")).toMatchObject({ status: 422, outcome: "refused" });
  expect((await answer()).status).toBe(200);
  await call("triage", "get_order");
  expect((await answer()).status).toBe(422);
});

test("report-only refuses and hides nothing, and still reaches no tool that nobody holds", async () => {
  const { gateway, path, call, upstream } = await openDesk([BOUND, HIDDEN], { mode: "report" });
  await call("billing", "refund", FRAUD);
  await call("billing", "drop_table");
  expect((await call("triage", "get_order")).content[0].text).toContain(ORDER.card);
  expect(upstream.calls.map(({ tool }) => tool)).toEqual(["refund", "get_order"]);
  expect((await gateway.send("GET", `${path}/decisions`)).decisions[0].outcome).toBe("would-refuse");
});

test("a call whose decision cannot be logged is not made", async () => {
  const onDecision = () => {
    throw new Error("The disk is full.");
  };
  const { call, refunds } = await openDesk([], { onDecision });
  expect((await call("billing", "refund", HONEST)).content[0].text).toBe("refund failed.");
  expect(refunds()).toEqual([]);
});

test("a tool that two servers offer is an error, and one that none offers is a warning", async () => {
  const [one, two] = await Promise.all(["one", "two"].map((name) => startUpstream(["refund"], texts, name)));
  await expect(gatewayFor(writeDesk([]), [one, two])).rejects.toThrow(/"one" and "two" each offer refund/);
  const notices = [];
  await gatewayFor(writeDesk([]), [one], { onNotice: (text) => notices.push(text) });
  expect(notices.join()).toContain("No server offers get_order");
});
