import { expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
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
  expect(huge.isError).toBe(true);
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
  expect((await call("solo", "odd", { how })).isError).toBe(true);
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
