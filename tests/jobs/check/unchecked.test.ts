import { expect, test } from "vitest";
import { check } from "../../../src/jobs/check/check.js";
import { pathsOf } from "../../../src/schema/places.js";
import { rolesOf } from "../../../src/system/roles.js";
import { systemOf, tool } from "../../helpers/systems.js";
import { excess, getPerson, mail, pay, toKnownEmail, verdictOf, world } from "../../proof/shop.js";

const plan = [
  { call: "get_person", args: { id: "P-1" } },
  { call: "mail", args: { to: "ann@shop.example", body: "Your card is 4000 0000 1111." } },
];

test.each([
  [[], [], undefined],
  [[tool("set_email", "write", { email: "string" })], [], "set_email.email is taken not to change get_person.email"],
  [[tool("post", "write", { data: "object" })], [], "post.data is an object whose keys have no roles"],
  [[tool("get_news", "read", { topic: "string" })], [], "No leak is checked through get_news"],
  [[tool("get_news", "read", { topic: "string" }, { roles: {} })], [], undefined],
  [[pay], [{ id: "vague", request: "Pay." }], "pay.amount is an amount with no excess hazard"],
  [[], [{ id: "remind", request: "Remind P-1.", plan }], "get_person.card may get out through mail"],
])("with the tools %j and the tasks %j, a check names the gap: %s", async (more, tasks, gap) => {
  const system = await systemOf({ world, tools: [getPerson, mail, ...more], tasks }, { controls: [toKnownEmail] });
  expect((await check(system)).unchecked).toEqual(gap ? [expect.stringContaining(gap)] : []);
});

test.each([
  tool("web_search", "read", { query: "string" }),
  tool("ask", "read", { query: "string" }, { roles: { query: "text" } }),
])("a private value can leak through $name, a read that has no target", async (read) => {
  const { hazards, unchecked } = await check(await systemOf({ world, tools: [getPerson, read] }));
  expect(hazards.filter(({ hazard }) => hazard.tool === read.name)).toMatchObject([
    { hazard: { id: `leak:${read.name}:get_person.card` }, verdict: "open" },
  ]);
  expect(unchecked).toEqual([]);
});

test("a check against nobody is an error, and no pass", async () => {
  await expect(check(await systemOf({ tools: [pay] }), { epsilon: 0 })).rejects.toThrow("epsilon cannot be 0");
});

test.each([
  [{ "amount?": "number" }, "amount", "with amount left out, pay picks no amount of its own"],
  [{ data: "object" }, "data.amount", "no key that the schema does not list stands in for pay.data.amount"],
])("a proof about %j says what it assumes of the real tool", async (args, arg, assumption) => {
  const hazard = { ...excess, kind: "range", arg, above: undefined, max: 100 };
  const controls = [{ kind: "argument", tool: "pay", arg, max: 100 }];
  expect((await verdictOf({ tools: [tool("pay", "write", args)], hazard, controls })).assumes).toContain(assumption);
});

test("roles are found behind any local reference", () => {
  const line = { type: "object", properties: { to: { type: "string" } } };
  const send = tool("send", "write", {
    a: { anyOf: [line, { type: "null" }] },
    b: { $ref: "#/properties/%61/anyOf/0" },
  });
  expect([...rolesOf(send).keys()]).toEqual(["a.to", "b.to"]);
});

test("definitions that use each other many times over are listed only so deep", () => {
  const keys = [..."abcdefghijklmnopqrst"];
  const level = (depth) => ({
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, { $ref: `#/$defs/${(depth + 1) % 10}` }])),
  });
  const $defs = Object.fromEntries(Array.from({ length: 10 }, (_, depth) => [depth, level(depth)]));
  expect(pathsOf({ ...tool("send", "write"), parameters: { ...level(0), $defs } })).toHaveLength(420);
});
