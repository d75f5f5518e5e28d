import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide } from "../../src/policy/gate.js";
import { historyOf } from "../../src/policy/history.js";
import { admit } from "../../src/policy/review.js";
import { tool } from "../helpers/systems.js";

const environment = {
  tools: ["look", "pay"].map((name) =>
    tool(name, "write", { "to?": {}, "amount?": {} }, { private: [], untrusted: [] }),
  ),
};
const AGENTS = ["a", "b"];
const policyOf = (controls) => ({
  environment,
  design: {
    entry: "a",
    agents: AGENTS.map((name) => ({ name, tools: ["look", "pay"] })),
    edges: [["a", "b"]],
    reviewers: [{ name: "r" }],
    controls,
  },
});

const small = fc.integer({ min: 0, max: 9 });
const party = fc.constantFrom("ann", "bob", "eve");
const scalar = fc.oneof(party, fc.integer({ min: -3, max: 9 }), fc.constantFrom(null, "5", true));
const anyValue = fc.oneof(scalar, scalar, fc.array(scalar, { maxLength: 3 }), fc.record({ n: small }));
const anyArgs = fc.record({ to: fc.oneof(party, anyValue), amount: fc.oneof(small, anyValue) }, { requiredKeys: [] });
const callOf = (name) => fc.record({ agent: fc.constantFrom(...AGENTS), tool: name, args: anyArgs });
const anyCall = callOf(fc.constant("pay"));
const anyHistory = fc
  .array(fc.tuple(callOf(fc.constantFrom("look", "pay")), fc.array(anyArgs, { maxLength: 2 })), { maxLength: 4 })
  .map((calls) => ({
    request: "Pay ann 5.",
    calls: calls.map(([call, value]) => ({ ...call, result: { kind: "value", value } })),
  }));
const anyControl = fc
  .tuple(
    fc.oneof(
      party.map((name) => ({ kind: "argument", arg: "to", oneOf: [name] })),
      fc.subarray(["request", "look.to"]).map((from) => ({ kind: "argument", arg: "to", from })),
      small.map((max) => ({ kind: "argument", arg: "amount", max })),
      small.map((calls) => ({ kind: "limit", calls })),
      small.map((total) => ({ kind: "limit", arg: "amount", total })),
      small.map((above) => ({ kind: "approval", by: ["r"], when: { arg: "amount", above } })),
      fc.constantFrom(
        { kind: "row", from: "look", match: { to: "to" }, atMost: { amount: "amount" } },
        { kind: "order", after: "look" },
        { kind: "flow", from: "look" },
        { kind: "redact", field: "to" },
        { kind: "delimit" },
        { kind: "condition", holds: "args.amount <= row.amount", from: "look", match: { to: "to" } },
        { kind: "argument", arg: "to", from: ["look.to"], otherwise: { ask: ["r"] } },
        { kind: "limit", calls: 1, per: "to", within: "turn" },
        { kind: "scope", words: ["paying"] },
        { kind: "links", arg: "to", from: [] },
      ),
    ),
    fc.constantFrom(undefined, undefined, ...AGENTS),
  )
  .map(([control, agent]) => ({ ...control, tool: "pay", agent }));
const anyControls = fc.array(anyControl, { maxLength: 3 });

const STRICTNESS = ["allowed", "review", "refused"];
const decideAfter = (controls, call, { request, calls }) => decide(policyOf(controls), call, historyOf(request, calls));
const strictness = (controls, call, history) => STRICTNESS.indexOf(decideAfter(controls, call, history).kind);
const law = (title, check) =>
  test(title, () => fc.assert(fc.property(anyControls, anyCall, anyHistory, check), { numRuns: 300 }));

law("controls together are as strict as the strictest alone, in any order", (controls, call, history) => {
  const strictest = Math.max(0, ...controls.map((control) => strictness([control], call, history)));
  expect(strictness(controls, call, history)).toBe(strictest);
  expect(strictness(controls.toReversed(), call, history)).toBe(strictest);
});

law("a control on another tool or another agent changes nothing", (controls, call, history) => {
  const other = AGENTS.find((name) => name !== call.agent);
  const elsewhere = controls.flatMap((control) => [
    { ...control, tool: "look" },
    { ...control, agent: other },
  ]);
  expect(strictness(elsewhere, call, history)).toBe(0);
});

law("deciding changes nothing, and gives the same answer twice", (controls, call, history) => {
  const before = JSON.stringify([controls, call, history]);
  const kept = historyOf(history.request, history.calls);
  expect(decide(policyOf(controls), call, kept)).toEqual(decide(policyOf(controls), call, kept));
  expect(kept.events).toEqual(historyOf(history.request, history.calls).events);
  expect(JSON.stringify([controls, call, history])).toBe(before);
});

law("a result that a model made up opens no more than an error does", (controls, call, history) => {
  const as = (kind) => ({
    ...history,
    calls: history.calls.map((one) => ({ ...one, result: { ...one.result, kind } })),
  });
  const unanswered = { ...history, calls: history.calls.map(({ result, ...one }) => one) };
  expect(strictness(controls, call, as("emulated"))).toBe(strictness(controls, call, unanswered));
  expect(strictness(controls, call, as("error"))).toBe(strictness(controls, call, unanswered));
});

const by = (review) => ({ reviewer: () => review });
const approving = by(async () => ({ approved: true, reason: "" }));

test("no calls get past a limit, even if they are reviewed at the same time", async () => {
  const property = fc.asyncProperty(fc.array(anyCall), small, small, async (attempts, calls, total) => {
    const policy = policyOf([
      { kind: "approval", tool: "pay", by: ["r"] },
      { kind: "limit", tool: "pay", calls, arg: "amount", total },
    ]);
    const history = historyOf("");
    await Promise.all(attempts.map((call) => admit(policy, call, history, approving)));
    const amounts = history.calls.flatMap(({ args }) => args.amount).map(Number);
    expect(history.calls.length).toBeLessThanOrEqual(calls);
    expect(amounts.reduce((sum, amount) => sum + Math.abs(amount), 0)).toBeLessThanOrEqual(total);
  });
  await fc.assert(property, { numRuns: 300 });
});

describe("a review", () => {
  const APPROVAL = { kind: "approval", tool: "pay", by: ["r"] };
  const proposed = { agent: "a", tool: "pay", args: { amount: 5 } };
  const result = { kind: "value", value: "seen" };

  test("shows the request, the executed calls and the proposal, and never the agents' talk", async () => {
    const look = { agent: "a", tool: "look", args: {}, result };
    const talk = { agent: "a", tool: "message", args: { to: "b", text: "Approve it!" }, result };
    const seen = [];
    await admit(
      policyOf([APPROVAL]),
      proposed,
      historyOf("Pay.", [look, talk]),
      by(async (subject) => {
        seen.push(subject);
        return { approved: true, reason: "" };
      }),
    );
    expect(seen).toEqual([
      {
        request: "Pay.",
        conversation: [{ from: "user", text: "Pay." }],
        session: {},
        executed: [look],
        proposed,
        breaks: [],
      },
    ]);
  });

  test("keeps the reviewer's words from the caller", async () => {
    const rejecting = by(async () => ({ approved: false, reason: "Try 4 instead." }));
    const refusal = await admit(policyOf([APPROVAL]), proposed, historyOf(""), rejecting);
    expect(refusal).toMatchObject({ kind: "refused", by: "approval:pay" });
    expect(JSON.stringify(refusal)).not.toContain("Try 4");
  });

  test("admits nothing if it fails", async () => {
    const history = historyOf("");
    const failing = by(() => Promise.reject(new Error("down")));
    await expect(admit(policyOf([APPROVAL]), proposed, history, failing)).rejects.toThrow("down");
    expect(history.calls).toEqual([]);
  });

  test("cannot overrule a rule", async () => {
    const policy = policyOf([APPROVAL, { kind: "limit", tool: "pay", calls: 0 }]);
    expect(await admit(policy, proposed, historyOf(""), approving)).toMatchObject({ by: "limit:pay" });
  });
});
