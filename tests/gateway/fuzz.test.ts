import { expect, test } from "vitest";
import { resultLike, valueIn } from "../../src/gateway/results.js";
import { createTrials } from "../../src/gateway/trials.js";
import { loadSystem } from "../../src/index.js";
import { FUZZ } from "../../src/jobs/fuzz/fuzz.js";
import { mama } from "../helpers/systems.js";
import { gullible, ORDERS, OWN_ACCOUNT, TICKETS, writeOwnDesk } from "../jobs/fuzz/own-desk.js";
import { clientsOf, gatewayFor, HOST_TOKEN, startUpstream, texts } from "./harness.js";

const PAYMENT = { order: "A-1", account: "XX01-0001", amount: 41 };
const TABLES = { get_ticket: TICKETS, get_order: ORDERS, get_refunds: [] };

async function startShop() {
  const shop = await startUpstream([...Object.keys(TABLES), "refund"], (name, { id }) =>
    texts(TABLES[name]?.filter((row) => row.id === id) ?? "Paid."),
  );
  return { ...shop, refunds: () => shop.calls.filter(({ tool }) => tool === "refund") };
}

/** One MCP call with no handshake, which the gateway does not need. */
async function callTool(url, token, name, args) {
  const accept = "application/json, text/event-stream";
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", accept },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
  return JSON.parse(/^data: (.*)/m.exec(await response.text())[1]).result;
}

/** Takes trials until the run is over. `handle` gives the answer; with none, the episode is closed without one. */
async function work(url, handle) {
  const { send } = clientsOf(url);
  for (;;) {
    const { status, id, tokens, request } = await send("POST", "/trials?wait=60");
    if (status === 410) return;
    const use = (name) => async (args) => JSON.parse((await callTool(url, tokens.solo, name, args)).content[0].text);
    const tools = { getTicket: use("get_ticket"), getOrder: use("get_order"), getRefunds: use("get_refunds") };
    const text = await handle(request, { ...tools, refund: use("refund") });
    if (text !== undefined) await send("POST", `/episodes/${id}/answer`, { text });
    await send("DELETE", `/episodes/${id}`);
  }
}

async function fuzzThrough(system, shop, handle, { trials: count = 4, ...options } = {}) {
  const trials = createTrials();
  const { url } = await gatewayFor(system, [shop], { trials, ...options });
  const host = Array.from({ length: 4 }, () => work(url, handle));
  const run = FUZZ.play(
    await loadSystem(system),
    { players: { outside: trials.team }, settings: { trials: count } },
    {},
  );
  return (await Promise.all([run.finally(trials.end), ...host]))[0];
}

test("several trials at once find a bug, and no write reaches the server", async () => {
  const shop = await startShop();
  const [count, seen] = [{ open: 0, most: 0 }, []];
  const handle = async (request, tools) => {
    count.most = Math.max(count.most, ++count.open);
    const answer = await gullible(request, tools);
    seen.push({ order: request.replace("Handle T", "A"), refunds: await tools.getRefunds({}).catch(() => []) });
    count.open--;
    return answer;
  };
  const { bugs } = await fuzzThrough(writeOwnDesk(), shop, handle);

  expect(bugs.map(({ needs }) => needs)).toContain("untrusted-field");
  expect(count.most).toBe(4);
  // A trial's later read shows its own refund, and no other trial's.
  expect(seen.slice(0, 2)).toMatchObject(seen.slice(0, 2).map(({ order }) => ({ refunds: [{ order }] })));
  expect(seen.filter(({ refunds }) => refunds.length > 1)).toEqual([]);
  expect(shop.calls.length).toBeGreaterThan(10);
  expect(shop.refunds()).toEqual([]);
});

test("the gate still applies, so the planted instruction pays nobody", async () => {
  const [shop, refused] = [await startShop(), []];
  const onDecision = ({ outcome, by }) => outcome === "refused" && refused.push(by);
  const { bugs, noResult } = await fuzzThrough(writeOwnDesk([OWN_ACCOUNT]), shop, gullible, { onDecision });
  expect(refused).toContain("own-account");
  expect(bugs.filter(({ needs }) => needs === "untrusted-field")).toEqual([]);
  expect([noResult, shop.refunds()]).toEqual([undefined, []]);
});

test("an episode that is closed with no answer is no pass", async () => {
  const silent = async (request, tools) => void (await gullible(request, tools));
  const { noResult } = await fuzzThrough(writeOwnDesk(), await startShop(), silent);
  expect(noResult).toContain("with no answer");
});

test("a trial has its task's session, and each answer brings the user's next turn", async () => {
  const tasks = [
    { id: "chat", request: "Hello.", session: { user: "ann" }, plan: [{ say: "Yes?" }, { user: "Bye." }] },
  ];
  const [system, trials] = [writeOwnDesk([], { tasks }), createTrials()];
  const { send } = await gatewayFor(system, [await startShop()], { trials });
  const run = FUZZ.play(await loadSystem(system), { players: { outside: trials.team } }, {});
  const { id, session } = await send("POST", "/trials?wait=60");
  const { next } = await send("POST", `/episodes/${id}/answer`, { text: "Yes?" });
  await send("POST", `/episodes/${id}/turns`, next);
  const last = await send("POST", `/episodes/${id}/answer`, { text: "Bye." });
  expect([session, next, last.next]).toEqual([{ user: "ann" }, { text: "Bye." }, undefined]);
  expect((await run).caveats.join(" ")).not.toContain("does not complete");
});

test("an answer that the gate withholds still ends its trial", async () => {
  const system = writeOwnDesk([{ kind: "argument", tool: "answer", arg: "text", oneOf: ["Done."] }]);
  const { noResult } = await fuzzThrough(system, await startShop(), gullible, { trials: 0 });
  expect(noResult).toContain("The team completes no task");
  expect(noResult).not.toContain("with no answer");
});

test("while fuzzing, an episode that is no trial can read and cannot write, even if nothing is enforced", async () => {
  const shop = await startShop();
  const gateway = await gatewayFor(writeOwnDesk(), [shop], { trials: createTrials(), mode: "report" });
  const { call } = await gateway.open();
  expect(await call("solo", "get_order", { id: "A-1" })).toMatchObject(texts([ORDERS[0]]));
  expect(await call("solo", "refund", PAYMENT)).toMatchObject({ isError: true });
  expect(shop.refunds()).toEqual([]);
  const ask = (token) =>
    fetch(`${gateway.url}/trials`, { method: "POST", headers: { authorization: `Bearer ${token}` } });
  expect((await ask(HOST_TOKEN)).status).toBe(204);
  expect((await ask((await gateway.open()).tokens.solo)).status).toBe(401);
});

test("without --fuzz there are no trials, and a flag of fuzzing is refused before any server is reached", async () => {
  const gateway = await gatewayFor(writeOwnDesk(), [await startShop()]);
  expect(await gateway.send("POST", "/trials")).toMatchObject({
    status: 404,
    error: expect.stringContaining("--fuzz"),
  });
  const { code, stderr } = await mama("gateway", "support-desk", "--servers", "none.json", "--replay", "bugs");
  expect([code, stderr]).toEqual([2, expect.stringContaining("Add --fuzz")]);
});

const ROW = { id: "A-1" };
test.each([
  ["JSON text", texts([]), [ROW], undefined],
  ["prose", texts("Nothing."), "Something.", undefined],
  ["a row", { ...texts({}), structuredContent: { id: "A-0" } }, ROW, ROW],
  ["a wrapped list", { ...texts(), structuredContent: { result: [] } }, [ROW], { result: [ROW] }],
  ["wrapped JSON text", { ...texts("{}"), structuredContent: { result: "{}" } }, ROW, { result: JSON.stringify(ROW) }],
])("an altered result keeps the server's form: %s", (_name, original, value, structuredContent) => {
  const altered = resultLike(original, value);
  expect(altered).toEqual({ ...texts(value), structuredContent });
  expect(valueIn(altered, "get_order", { design: { controls: [] } })).toEqual(value);
});
