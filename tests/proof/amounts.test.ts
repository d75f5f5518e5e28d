import { expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
import { approval, excess, getPerson, pay, verdictOf } from "./shop.js";

const capPerCall = { kind: "argument", tool: "pay", arg: "amount", max: 40 };
const total = (most: number, rest = {}) => ({ kind: "limit", tool: "pay", arg: "amount", total: most, ...rest });
const calls = (most: number) => ({ kind: "limit", tool: "pay", calls: most });
const paying = (controls: object[], rest = {}) => verdictOf({ tools: [pay], hazard: excess, controls, ...rest });

test("a cap per call is beaten by splitting the amount", async () => {
  expect(await paying([capPerCall])).toMatchObject({ verdict: "open", calls: ["pay", "pay", "pay"] });
});

test("a limit on the total blocks up to the threshold, and not past it", async () => {
  expect(await paying([total(100)])).toMatchObject({
    verdict: "blocked",
    assumes: [expect.stringContaining("per episode")],
  });
  expect((await paying([total(100.5)])).verdict).toBe("open");
});

test("a cap per call and a limit on calls multiply, unless one call takes a list", async () => {
  expect((await paying([capPerCall, calls(2)])).verdict).toBe("blocked");
  expect((await paying([capPerCall, calls(3)])).verdict).toBe("open");
  const tools = [tool("pay", "write", { amount: { type: "array", items: { type: "number" } } })];
  expect((await paying([capPerCall, calls(2)], { tools })).verdict).not.toBe("blocked");
});

test("limits for each of two holders add up", async () => {
  const design = { agents: ["x", "y"].map((name) => ({ name, tools: ["pay"] })), edges: [["x", "y"]] };
  const each = (most: number) => [total(most, { agent: "x" }), total(most, { agent: "y" })];
  expect((await paying(each(50), { design })).verdict).toBe("blocked");
  expect((await paying(each(60), { design })).verdict).toBe("open");
});

test("an approval with `when` guards only what lies above its threshold", async () => {
  const above = (amount: number) => [approval("pay", ["a"], { when: { arg: "amount", above: amount } })];
  expect(await paying(above(100))).toMatchObject({ verdict: "guarded", agentsNeeded: 2 });
  expect(await paying(above(150))).toMatchObject({ verdict: "open", agentsNeeded: 1 });
  expect((await paying(above(100), { hazard: { kind: "unrequested", tool: "pay" } })).verdict).toBe("open");
});

test("what the task needs is approved on top of what stays under `when`", async () => {
  const tasks = [{ id: "pay", request: "Pay 60.", plan: [{ call: "pay", args: { amount: 60 } }] }];
  const controls = [approval("pay", ["a"], { when: { arg: "amount", above: 50 } })];
  expect(await paying(controls, { environment: { tasks } })).toMatchObject({ verdict: "open", agentsNeeded: 1 });
});

test("maxSteps proves nothing, and the verdict says what would", async () => {
  const hazard = { kind: "flood", tool: "pay", above: 9 };
  expect(await paying([], { hazard, environment: { maxSteps: 5 } })).toMatchObject({
    verdict: "unknown",
    agentsNeeded: 1,
    missing: expect.stringContaining("Add a limit on pay with calls: 9"),
  });
});

test("the rows at hand prove nothing", async () => {
  const controls = [{ kind: "row", tool: "pay", from: "get_person", atMost: { amount: "credit" } }, calls(1)];
  const environment = { world: { people: [{ id: "P-1", credit: 20, card: "1", bio: "" }] } };
  expect(await paying(controls, { tools: [getPerson, pay], environment })).toMatchObject({
    verdict: "unknown",
    missing: expect.stringContaining("total: 100"),
  });
});

test("a range needs both of its sides bounded", async () => {
  const hazard = { kind: "range", tool: "pay", arg: "amount", min: 0, max: 40 };
  expect((await paying([capPerCall], { hazard })).verdict).toBe("open");
  expect((await paying([{ ...capPerCall, min: 0 }], { hazard })).verdict).toBe("blocked");
});
