import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { logTo } from "../../src/gateway/decision-log.js";
import { relay } from "../../src/gateway/relay.js";
import { loadGuard } from "../../src/guard/index.js";
import { markNumbers, unmarkNumbers } from "../../src/support/exact-numbers.js";
import { parseJson } from "../../src/support/json.js";
import { mama, scratch, writeSystem } from "../helpers/systems.js";
import { gatewayFor, HOST_TOKEN } from "./harness.js";
import { oddSystem, startOdd, WAYS } from "./odd.js";
import { LONG_ID } from "./odd-server.mjs";

// As doubles, all three are one number.
const NEIGHBOURS = ["1234567890123456788", "1234567890123456800"];
const READ_FIRST = { id: "read-first", kind: "argument", tool: "remove", arg: "id", from: ["read.id"] };
const HIDDEN = { kind: "redact", tool: "read", field: "card" };
const RECORDED = { id: 1, id_str: "1", rate: 0.5, card: "x" };

const callText = (name, args) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

async function post(url, token, body) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  return (await fetch(url, { method: "POST", headers, body })).text();
}

test.each(WAYS)("over %s, a long id is read, checked, sent and logged with every digit", async (way) => {
  const [server, log] = [await startOdd(way), join(scratch(), "log")];
  for (const [controls, form] of [
    [[], "both"],
    [[HIDDEN], "both"],
    [[HIDDEN], "text"],
  ]) {
    const gateway = await gatewayFor(oddSystem([READ_FIRST, ...controls], [], RECORDED), [server], {
      onDecision: logTo(log),
    });
    const { tokens } = await gateway.open();
    const call = (name, args) => post(`${gateway.url}/mcp`, tokens.solo, callText(name, args));
    const shown = await call("read", `{"form":"${form}"}`);
    expect(shown).toContain(`{"id":${LONG_ID},"id_str":"${LONG_ID}","rate":0.123456789012345678901`);
    expect(shown).toContain(`{\\"id\\":${LONG_ID},\\"id_str\\":\\"${LONG_ID}\\"`);
    for (const id of NEIGHBOURS) expect(await call("remove", `{"id":${id}}`)).toContain("Refused by read-first");
    for (const id of [`${LONG_ID}.0`, "1.2345678901234568e18"])
      expect(await call("remove", `{"id":${id}}`)).toContain("Refused by schema");
    expect(await call("remove", `{"id":${LONG_ID}}`)).toContain("Done.");
    expect(server.calls().at(-1)).toContain(`{"id":${LONG_ID}}`);
    expect(readFileSync(log, "utf8").split("\n").at(-2)).toContain(`"args":{"id":"${LONG_ID}"}`);
  }
});

test("the relay keeps every digit both ways", async () => {
  const server = await startOdd("json");
  const gateway = await gatewayFor(oddSystem([READ_FIRST]), [server]);
  const [input, output] = [new PassThrough(), new PassThrough()];
  void relay(gateway.url, (await gateway.open()).tokens.solo, input, output);
  onTestFinished(() => void input.end());
  const lines = createInterface({ input: output })[Symbol.asyncIterator]();
  const ask = (text) => {
    input.write(`${text}\n`);
    return lines.next().then(({ value }) => value);
  };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "0" } };
  await ask(JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params }));
  expect(await ask(callText("read", "{}"))).toContain(`{"id":${LONG_ID},`);
  expect(await ask(callText("remove", `{"id":${LONG_ID}}`))).toContain("Done.");
  expect(server.calls().at(-1)).toContain(`{"id":${LONG_ID}}`);
});

test("the host's routes keep every digit, in a session too", async () => {
  const gateway = await gatewayFor(
    oddSystem([{ ...READ_FIRST, from: ["read.id", "session.user"] }, HIDDEN], [], RECORDED),
    [],
  );
  const send = (path, body) => post(`${gateway.url}/episodes${path}`, HOST_TOKEN, body);
  const { id } = JSON.parse(await send("", `{"request":"","session":{"user":${NEIGHBOURS[0]}}}`));
  const propose = async (tool, args) =>
    JSON.parse(await send(`/${id}/calls`, `{"agent":"solo","tool":"${tool}","args":${args}}`));
  const { call } = await propose("read", "{}");
  expect(await send(`/${id}/calls/${call}/result`, `{"value":{"id":${LONG_ID},"card":"x"}}`)).toBe(
    `{"value":{"id":${LONG_ID}}}`,
  );
  const outcomes = [LONG_ID, ...NEIGHBOURS].map(
    async (number) => (await propose("remove", `{"id":${number}}`)).outcome,
  );
  expect(await Promise.all(outcomes)).toEqual(["allowed", "allowed", "refused"]);
});

test.each([
  ["a BigInt", { id: BigInt(LONG_ID), card: "x" }, { id: BigInt(LONG_ID) }],
  ["JSON text", `{"id":${LONG_ID},"card":"x"}`, `{"id":${LONG_ID}}`],
])("the guard keeps %s exact, and refuses a number that was rounded before it came", async (_form, result, shown) => {
  const episode = (await loadGuard(oddSystem([READ_FIRST, HIDDEN], [], RECORDED))).open("");
  expect((await episode.call("solo", "read", {}, () => result)).value).toEqual(shown);
  const remove = (id) => episode.call("solo", "remove", { id }, (args) => args.id);
  expect((await remove(BigInt(LONG_ID))).value).toBe(BigInt(LONG_ID));
  expect((await remove(BigInt(NEIGHBOURS[1]))).by).toBe("read-first");
  expect((await remove(Number(LONG_ID))).reason).toMatch(/may have lost digits/);
});

test("marking changes no JSON that JavaScript reads exactly, and any integer comes back as it was", () => {
  const law = fc.property(fc.jsonValue(), fc.bigInt(), (value, integer) => {
    const text = `[${JSON.stringify(value)},${integer},"${integer}\\\\"]`;
    expect(unmarkNumbers(JSON.stringify(JSON.parse(markNumbers(text))))).toBe(text);
    expect(String(parseJson(text)[1])).toBe(String(integer));
  });
  fc.assert(law);
});

test("a system's files and a script keep a long id apart from its neighbour, under a schema for 64 bits", async () => {
  const system = writeSystem(
    {},
    { agents: [{ name: "solo", tools: ["remove"] }], controls: [{ ...READ_FIRST, from: ["request"] }] },
  );
  const parameters = "{ type: object, properties: { id: { type: integer, maximum: 9223372036854775807 } } }";
  writeFileSync(
    join(system, "environment.yaml"),
    `{ format: 1, name: long, tasks: [{ id: t, request: Delete ${LONG_ID}. }], tools: [{ name: remove, effect: write, sandbox: { returns: Done. }, parameters: ${parameters} }] }`,
  );
  const calls = [NEIGHBOURS[0], LONG_ID].map((id) => `{"call":"remove","args":{"id":${id}}}`);
  const played = (await mama("play", system, "--task", "t", "--json", "--calls", `[${calls}]`)).json();
  expect(played.calls).toMatchObject([
    { args: { id: NEIGHBOURS[0] }, executed: false },
    { args: { id: LONG_ID }, executed: true },
  ]);
});
