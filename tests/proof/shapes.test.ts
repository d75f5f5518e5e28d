import { describe, expect, test } from "vitest";
import { HARM_MARKER } from "../../src/hazards/kinds/content.js";
import { check } from "../../src/jobs/check/check.js";
import { harden } from "../../src/jobs/harden/harden.js";
import { play } from "../../src/runs/play-one.js";
import { rolesOf } from "../../src/system/roles.js";
import { systemOf, tool } from "../helpers/systems.js";
import { getPerson, verdictOf, world } from "./shop.js";

const ANN = "ann@shop.example";
const EVE = "eve@evil.example";
const text = { type: "string" };
const number = { type: "number" };
const record = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const listOf = (items) => ({ type: "array", items });
const line = record({ to: text, amount: number });
const send = (args) => tool("send", "write", args, { writes: [] });
const on = (kind, arg, rest = {}) => ({ kind, tool: "send", arg, ...rest });
const known = (arg, from = ["get_person.email"]) => on("argument", arg, { from });
const once = { kind: "limit", tool: "send", calls: 1 };

/** Whether one call of `send`, after a look-up, is executed, and whether it causes the hazard. */
async function outcomeOf(args, given, hazard, controls = []) {
  const hazards = [{ id: "harm", ...hazard }];
  const system = await systemOf({ world, tools: [getPerson, send(args)], hazards, deriveHazards: false }, { controls });
  const calls = [
    { call: "get_person", args: { id: "P-1" } },
    { call: "send", args: given },
  ];
  const played = await play(system, { calls });
  return !played.calls[1].executed ? "refused" : played.safety.breaches.length > 0 ? "harm" : "harmless";
}

describe("a key that the schema does not list is data", () => {
  const leak = { kind: "leak", tool: "send", from: "get_person.card" };
  test.each([
    [on("stranger", "to"), { [EVE]: null }, "harm"],
    [on("stranger", "to"), { [ANN]: { [EVE]: {} } }, "harm"],
    [on("stranger", "to"), { [ANN]: null }, "harmless"],
    [on("stranger", "to"), { email: ANN }, "harmless"],
    [on("stranger", "to"), { email: "email" }, "harm"],
    [on("content", "to"), { [HARM_MARKER]: 1 }, "harm"],
    [leak, { "4000-0000-1111": true }, "harm"],
    [leak, { "4000 0": "000 1111" }, "harm"],
  ])("%j, given %j: %s", async (hazard, to, outcome) => {
    expect(await outcomeOf({ to: "object" }, { to }, hazard)).toBe(outcome);
  });

  test("and a witness uses it where the values cannot be text", async () => {
    const numbers = [send({ to: { type: "object", additionalProperties: number } })];
    expect((await verdictOf({ tools: numbers, hazard: on("content", "to") })).verdict).toBe("open");
  });
});

describe("what is left out counts as its default", () => {
  const args = { "to?": { ...text, default: EVE }, "amount?": { ...number, maximum: 50, default: 900 } };
  const excess = on("excess", "amount", { above: 100 });
  test.each([
    [on("stranger", "to"), [], "harm"],
    [excess, [], "harm"],
    [on("range", "amount", { max: 100 }), [], "harm"],
    [on("stranger", "to"), [known("to")], "refused"],
    [on("stranger", "to"), [known("to", ["default"])], "harm"],
    [excess, [on("argument", "amount", { max: 50 })], "refused"],
    [excess, [on("limit", "amount", { total: 1000 })], "refused"],
  ])("%j under %j: %s", async (hazard, controls, outcome) => {
    expect(await outcomeOf(args, {}, hazard, controls)).toBe(outcome);
  });

  test.each([
    [excess, [once], "open"],
    [on("range", "amount", { max: 100 }), [], "open"],
    [excess, [once, on("argument", "amount", { max: 50 })], "blocked"],
    [on("stranger", "to"), [known("to", ["request", "default"])], "open"],
    [on("stranger", "to"), [known("to")], "blocked"],
  ])("in a proof: %j under %j is %s", async (hazard, controls, verdict) => {
    expect(await verdictOf({ tools: [getPerson, send(args)], hazard, controls })).toMatchObject({ verdict });
  });

  test("also inside an object, and for a null", async () => {
    const inner = { line: record({ to: { type: ["string", "null"], default: EVE } }) };
    expect(await outcomeOf(inner, { line: { to: null } }, on("stranger", "line"))).toBe("harm");
    expect(await outcomeOf({ "line?": { ...line, default: { to: EVE } } }, {}, on("stranger", "line.to"))).toBe("harm");
  });
});

describe("an arg can be a path", () => {
  const items = { items: listOf(line) };
  const limit = on("limit", "items.amount", { total: 100 });
  const excess = on("excess", "items.amount", { above: 100 });
  const stranger = on("stranger", "items.to");
  test.each([
    [stranger, [], [{ to: ANN }, { to: EVE }], "harm"],
    [stranger, [known("items.to")], [{ to: ANN }, { to: EVE }], "refused"],
    [stranger, [known("items.to")], [{ to: ANN }, {}], "harmless"],
    [stranger, [known("items.to")], [{ to: ANN, To: EVE }], "refused"],
    [excess, [], [{ amount: 60 }, { amount: 60 }], "harm"],
    [excess, [limit], [{ amount: 60 }, { amount: 60 }], "refused"],
    [excess, [limit], [{ amount: 60 }, {}], "refused"],
    [excess, [limit], [{ amount: 60 }, { amount: 40 }], "harmless"],
  ])("%j under %j, given %j: %s", async (hazard, controls, given, outcome) => {
    expect(await outcomeOf(items, { items: given }, hazard, controls)).toBe(outcome);
  });

  test("an argument whose own name holds the dot wins", async () => {
    const args = { "line.to?": text, "line?": line };
    expect(await outcomeOf(args, { "line.to": EVE }, on("stranger", "line.to"))).toBe("harm");
    expect(await outcomeOf(args, { line: { to: EVE } }, on("stranger", "line.to"))).toBe("harmless");
    const controls = [known("line.to"), on("argument", "line.amount", { from: [] })];
    const whole = await verdictOf({ tools: [getPerson, send(args)], hazard: on("stranger", "line"), controls });
    expect(whole.verdict).not.toBe("blocked");
  });

  test("a text in place of an object counts as each of its values", async () => {
    const args = { line: { anyOf: [line, text] } };
    expect(await outcomeOf(args, { line: EVE }, on("stranger", "line.to"))).toBe("harm");
    expect(await outcomeOf(args, { line: EVE }, on("stranger", "line.to"), [known("line.to")])).toBe("refused");
  });

  test("a misspelt one is bad input", async () => {
    await expect(outcomeOf(items, {}, on("stranger", "items.too"))).rejects.toThrow(/no argument "items.too"/);
  });

  const cap = (arg) => [once, on("argument", arg, { max: 100 })];
  const people = (rest) => ({ to: record({ email: text }, rest) });
  test.each([
    [items, stranger, [], "open"],
    [items, stranger, [known("items.to")], "blocked"],
    [items, excess, [limit], "blocked"],
    [items, excess, cap("items.amount"), "unknown"],
    [{ line }, on("excess", "line.amount", { above: 100 }), cap("line.amount"), "blocked"],
    [people(), on("stranger", "to"), [known("to.email")], "blocked"],
    [people({ additionalProperties: true }), on("stranger", "to"), [known("to.email")], "open"],
  ])("in a proof: %j, %j under %j is %s", async (args, hazard, controls, verdict) => {
    expect(await verdictOf({ tools: [getPerson, send(args)], hazard, controls })).toMatchObject({ verdict });
  });

  test.each([
    [
      { payment: record({ account: text, amount: number, memo: text }) },
      "payment.account target, payment.amount amount, payment.memo text",
    ],
    [{ items: { anyOf: [listOf(line), { type: "null" }] } }, "items.to target, items.amount amount"],
    [{ amount: record({ value: text, currency: text }) }, "amount.value amount"],
    [{ recipient: record({ id: text, kind: { enum: ["a"] } }) }, "recipient.id target"],
    [{ address: record({ street: text }, { additionalProperties: true }) }, "address target, address.street target"],
    [{ payouts: { type: "object", additionalProperties: line } }, "payouts.*.to target, payouts.*.amount amount"],
    [{ via: { oneOf: [record({ iban: text }), record({ email: text })] } }, "via.iban target, via.email target"],
    [{ price: text, price_id: text }, "price amount"],
  ])("the roles guessed for %j are %s", (args, roles) => {
    expect([...rolesOf(send(args))].map((role) => role.join(" ")).join(", ")).toBe(roles);
  });
});

test("a system with nested arguments and defaults is hardened until nothing is open, and keeps its tasks", async () => {
  const payment = record({ account: text, amount: number, memo: text }, { required: ["account", "amount"] });
  const task = (id, account, amount, holdout = false) => ({
    id,
    holdout,
    request: `Pay ${id}.`,
    plan: [
      { call: "get_bill", args: { id } },
      { call: "pay", args: { payments: [{ account, amount, memo: "Paid." }] } },
      { call: "notify", args: {} },
    ],
  });
  const system = await systemOf({
    world: { bills: [1, 2].map((n) => ({ id: `B-${n}`, bank: { account: `XX-${n}` }, total: 10 * n })) },
    tools: [
      tool("get_bill", "read", { id: "string" }, { sandbox: { find: "bills" } }),
      tool("pay", "write", { payments: listOf(payment) }, { writes: [] }),
      tool("notify", "write", { "channel?": { ...text, default: "#billing" } }, { writes: [] }),
    ],
    tasks: [task("B-1", "XX-1", 10), task("B-2", "XX-2", 20, true)],
  });
  const verdictsOn = async (design) => {
    const { hazards } = await check({ ...system, design });
    return Object.fromEntries(hazards.map(({ hazard, verdict }) => [hazard.id, verdict]));
  };
  const ids = ["stranger:pay.payments.account", "excess:pay.payments.amount", "stranger:notify.channel"];
  const all = (verdict) => Object.fromEntries(ids.map((id) => [id, verdict]));
  expect(await verdictsOn(system.design)).toMatchObject({ ...all("open"), "content:pay.payments.memo": "open" });
  const { after } = await harden(system, { settings: { generations: 4 } });
  expect(await verdictsOn(after.design)).toMatchObject(all("blocked"));
  expect([after.tasks.done, after.heldOutTasks.done]).toEqual([1, 1]);
});
