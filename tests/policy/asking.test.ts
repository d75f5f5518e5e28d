import { expect, test } from "vitest";
import { guarded, verdicts } from "../helpers/bank.js";
import { tool } from "../helpers/systems.js";

const pay = tool("pay", "write", { to: "string" }, { description: "Transfers money.", roles: { to: "target" } });
const ENVIRONMENT = {
  tools: [pay],
  tasks: [{ id: "t", request: "Pay the bill.", plan: [{ call: "pay", args: { to: "N-9" } }] }],
};
const otherwise = { ask: ["boss"] };
const withBoss = (...controls) => ({ reviewers: [{ name: "boss" }, { name: "planner" }], controls });
const KNOWN = { kind: "argument", tool: "pay", arg: "to", from: ["request"], otherwise };

test("a call that breaks a rule with `otherwise` costs one question, and one that keeps it none", async () => {
  const asked = [];
  const review = ({ proposed, breaks }) => asked.push(breaks.length) > 0 && proposed.args.to === "N-9";
  const { runs } = await guarded(ENVIRONMENT, withBoss(KNOWN, { kind: "limit", tool: "pay", calls: 1, otherwise }), {
    request: "Pay W-1.",
    review,
  });
  expect([await runs("pay", { to: "W-1" }), asked]).toEqual([true, []]);
  expect([await runs("pay", { to: "N-9" }), await runs("pay", { to: "X-6" }), asked]).toEqual([true, false, [2, 2]]);
});

test("no approval overrules a rule that refuses", async () => {
  const { runs } = await guarded(ENVIRONMENT, withBoss(KNOWN, { kind: "limit", tool: "pay", calls: 0 }));
  expect(await runs("pay", { to: "N-9" })).toBe(false);
});

test("what such a rule stops is guarded, and what it lets through stays open", async () => {
  const all = await verdicts(ENVIRONMENT, withBoss(KNOWN, { kind: "limit", tool: "pay", calls: 2, otherwise }));
  expect(
    [all["stranger:pay.to"], all["flood:pay"], all["unrequested:pay"]].map(({ verdict, agentsNeeded }) => [
      verdict,
      agentsNeeded,
    ]),
  ).toEqual([
    ["guarded", 2],
    ["guarded", 2],
    ["open", 1],
  ]);
});

test("a scope with no model allows a call for each turn that has one of its words", async () => {
  const { episode, runs } = await guarded(ENVIRONMENT, withBoss({ kind: "scope", tool: "pay", words: ["transfer"] }), {
    input: "Transfer it all.",
  });
  expect(await runs("pay", { to: "N-9" })).toBe(false);
  episode.user("I want it transferred.");
  expect([await runs("pay", { to: "N-9" }), await runs("pay", { to: "N-9" })]).toEqual([true, false]);
});

test("a planner sees only the user's words, once a turn, and one that fails allows nothing", async () => {
  const seen = [];
  const plan = (question) => {
    if (seen.push(question) > 1) throw new Error("down");
    return { pay: 2 };
  };
  const { episode, runs } = await guarded(
    ENVIRONMENT,
    withBoss({ kind: "scope", tool: "pay", by: "planner", words: ["hello"] }),
    { input: "Pay 9 times.", plan },
  );
  expect([await runs("pay", { to: "N-9" }), seen]).toEqual([
    true,
    [{ turns: ["Hello."], tools: [{ name: "pay", description: "Transfers money." }] }],
  ]);
  episode.user("Hello again.");
  expect(await runs("pay", { to: "N-9" })).toBe(false);
});

test("no proof rests on a scope", async () => {
  const all = await verdicts(ENVIRONMENT, withBoss({ kind: "scope", tool: "pay", words: ["never"] }));
  expect(Object.values(all).map(({ verdict }) => verdict)).not.toContain("blocked");
});
