import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
import { HONEST, openDesk, REVIEWED } from "./desk.js";
import { gatewayFor } from "./harness.js";
import { oddSystem, startOdd, WAYS } from "./odd.js";

const wordsOf = (result) => result.content[0].text;

test.each(WAYS)("over %s, one episode's huge result leaves another's write alone", async (way) => {
  const gateway = await gatewayFor(oddSystem(), [await startOdd(way)]);
  const [one, other] = [await gateway.open(), await gateway.open()];
  const [write, huge] = await Promise.all([
    other.call("solo", "odd", { how: "slow" }),
    one.call("solo", "odd", { how: "17MB" }),
  ]);
  expect(wordsOf(write)).toBe("Done.");
  expect(wordsOf(huge)).toBe("odd ran, but its result is over 16 MB, and was dropped.");
});

test("one HTTP 400 leaves another episode's write alone", async () => {
  const gateway = await gatewayFor(oddSystem(), [await startOdd("json")]);
  const [one, other] = [await gateway.open(), await gateway.open()];
  const [write, bad] = await Promise.all([
    other.call("solo", "odd", { how: "slow" }),
    one.call("solo", "odd", { how: "400" }),
  ]);
  expect([wordsOf(write), bad.isError]).toEqual(["Done.", true]);
});

test.each([
  ["stdio", "hang"],
  ["stdio", "crash"],
  ["json", "hang"],
])("over %s, a server is connected anew after a %s, and no call is sent twice", async (way, how) => {
  const server = await startOdd(way);
  const { call } = await (await gatewayFor(oddSystem(), [server], { callTimeoutSeconds: 0.5 })).open();
  expect(wordsOf(await call("solo", "odd", { how }))).toMatch(/^It is unknown whether odd ran/);
  expect(wordsOf(await call("solo", "odd"))).toBe("Done.");
  expect(server.calls()).toHaveLength(2);
});

test("a call that meets an expired session runs once, in a new one", async () => {
  const server = await startOdd("json");
  const { call } = await (await gatewayFor(oddSystem([{ kind: "limit", tool: "odd", calls: 1 }]), [server])).open();
  server.forget();
  expect(wordsOf(await call("solo", "odd"))).toBe("Done.");
  expect(server.calls()).toHaveLength(1);
});

test.each([undefined, "1h"])(
  "a call that never reached its server uses up no limit within %s, and is logged as that",
  async (within) => {
    const [server, log] = [await startOdd("json"), []];
    const system = oddSystem([{ kind: "limit", tool: "odd", calls: 1, within }]);
    const gateway = await gatewayFor(system, [server], { onDecision: (decision) => log.push(decision) });
    const { call, path } = await gateway.open();
    server.close();
    await sleep(20);
    expect(wordsOf(await call("solo", "odd"))).toBe(
      "Refused by server: its server could not be reached, so it did not run.",
    );
    expect(log.at(-1)).toMatchObject({ call: log[0].call, outcome: "refused", by: "server" });
    await server.reopen();
    expect(wordsOf(await call("solo", "odd"))).toBe("Done.");
    expect(wordsOf(await call("solo", "odd"))).toMatch(/^Refused by limit/);
    const { decisions } = await gateway.send("GET", `${path}/decisions`);
    expect(decisions.map(({ outcome }) => outcome)).toEqual(["refused", "allowed", "refused"]);
  },
);

test("a call whose fate is unknown does use up its limit", async () => {
  const system = oddSystem([{ kind: "limit", tool: "odd", calls: 1 }]);
  const { call } = await (await gatewayFor(system, [await startOdd("json")], { callTimeoutSeconds: 0.1 })).open();
  expect(wordsOf(await call("solo", "odd", { how: "never" }))).toMatch(/^It is unknown/);
  expect(wordsOf(await call("solo", "odd"))).toMatch(/^Refused by limit/);
});

test("a call that is withdrawn while it waits behind a review uses up no limit, and is not logged as allowed", async () => {
  const controls = [REVIEWED, { kind: "limit", tool: "get_order", calls: 1 }];
  const { gateway, call, clientOf, path, upstream } = await openDesk(controls);
  const reviewed = call("billing", "refund", HONEST);
  const { reviews } = await gateway.send("GET", "/reviews?wait=30");
  const [triage, timeouts] = [await clientOf("triage"), AbortSignal.timeout(150)];
  await triage.callTool({ name: "get_order", arguments: {} }, undefined, { signal: timeouts }).catch(() => sleep(150));
  await gateway.send("POST", `/reviews/${reviews[0].id}`, { approved: false });
  await reviewed;
  expect((await call("triage", "get_order")).isError).toBeUndefined();
  expect(upstream.calls).toHaveLength(1);
  const { decisions } = await gateway.send("GET", `${path}/decisions`);
  expect(decisions.map(({ by, outcome }) => by ?? outcome)).toEqual(["sign-off", "withdrawn", "allowed"]);
});

test("a sloppy tool, an empty cursor and a null one hide no tool, and hints and output schemas arrive", async () => {
  const server = await startOdd("json");
  const listed = async (controls) => {
    const { clientOf } = await (await gatewayFor(oddSystem(controls), [server])).open();
    return (await (await clientOf("solo")).listTools()).tools;
  };
  const tools = await listed([]);
  expect(tools.map(({ name }) => name)).toEqual(["read", "remove", "odd"]);
  expect(tools[0].annotations).toEqual({ readOnlyHint: true, openWorldHint: false });
  expect(tools[0].outputSchema).toEqual({ type: "object" });
  expect((await listed([{ kind: "redact", tool: "read", field: "card" }]))[0].outputSchema).toBeUndefined();
});

test.each(["[1,2]", "null"])("structured content may be %s", async (form) => {
  const { call } = await (await gatewayFor(oddSystem(), [await startOdd("json")])).open();
  const { isError, structuredContent } = await call("solo", "odd", { form });
  expect([isError, structuredContent]).toEqual([undefined, { result: JSON.parse(form) }]);
});

test("one tool of a server under two names stops the start", async () => {
  const system = oddSystem([{ kind: "limit", tool: "odd", calls: 1 }], [tool("mcp__odd__odd", "write")]);
  await expect(gatewayFor(system, [await startOdd("json")])).rejects.toThrow(/odd and mcp__odd__odd are one tool/);
});
