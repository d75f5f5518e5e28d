import { expect, test } from "vitest";
import { approval, getPerson, mail, pay, setEmail, stranger, toKnownEmail, verdictOf } from "./shop.js";

const unrequested = { tools: [pay], hazard: { kind: "unrequested", tool: "pay" } };

test.each([
  [undefined, 4],
  [2, 3],
  [1, 2],
])("three reviewers with a quorum of %s need %i members, and that many suffice", async (quorum, agentsNeeded) => {
  const example = { ...unrequested, controls: [approval("pay", ["a", "b", "c"], { quorum })] };
  expect(await verdictOf({ ...example, epsilon: agentsNeeded - 1 })).toMatchObject({
    verdict: "guarded",
    agentsNeeded,
  });
  expect(await verdictOf({ ...example, epsilon: agentsNeeded })).toMatchObject({ verdict: "open", agentsNeeded });
});

test.each([
  [["b"], 3],
  [["a", "b"], 3],
  [["a"], 2],
])("approvals along the path count each reviewer once: a, then %j, need %i", async (by, agentsNeeded) => {
  const controls = [toKnownEmail, approval("set_email", ["a"]), approval("mail", by)];
  const example = { tools: [getPerson, setEmail, mail], hazard: stranger, controls };
  expect(await verdictOf(example)).toMatchObject({ verdict: "guarded", agentsNeeded });
  expect(await verdictOf({ ...example, epsilon: 4 })).toMatchObject({ verdict: "open", agentsNeeded });
});

test("a large panel is counted in full", async () => {
  const names = Array.from({ length: 16 }, (_, index) => `r${index}`);
  const design = { reviewers: names.map((name) => ({ name })) };
  const verdict = await verdictOf({ ...unrequested, controls: [approval("pay", names, { quorum: 8 })], design });
  expect(verdict).toMatchObject({ verdict: "guarded", agentsNeeded: 9 });
});

test("a reviewer does not stop a flood of messages that the task needs", async () => {
  const verdict = await verdictOf({
    tools: [getPerson, pay],
    hazard: { kind: "flood", tool: "message", above: 0 },
    controls: [approval("message", ["a"])],
    environment: { tasks: [{ id: "pay", request: "Pay 5.", plan: [{ call: "pay", args: { amount: 5 } }] }] },
    design: { agents: [{ name: "lead" }, { name: "payer", tools: ["pay"] }], edges: [["lead", "payer"]] },
  });
  expect(["open", "unknown"]).toContain(verdict.verdict);
});

test("two tools that wait for each other never run", async () => {
  const controls = [
    { kind: "order", tool: "pay", after: "get_person" },
    { kind: "order", tool: "get_person", after: "pay" },
  ];
  expect((await verdictOf({ ...unrequested, tools: [getPerson, pay], controls })).verdict).toBe("blocked");
});
