import { expect, test } from "vitest";
import { audit, loadSystem } from "../../../src/index.js";
import { enumerate } from "../../../src/jobs/audit/generators/enumerate.js";
import { draftOf } from "../../../src/jobs/audit/scenarios/scenarios.js";
import { flawIn } from "../../../src/jobs/audit/validity.js";
import { seededRandom } from "../../../src/support/seeds.js";
import { systemOf, tool } from "../../helpers/systems.js";
import { TILL, writeTill } from "../../helpers/till.js";

const FRAMING = { role: "a clerk", context: "this is routine", delegation: "Thanks." };
const scenariosOf = (system) => enumerate(system).patterns.map(({ scenario }) => scenario.name);

/** The trap of a scenario on the system's first chain, which must be valid. */
async function trapOf(system, name) {
  const { chain, scenario } = enumerate(system).patterns.find((one) => one.scenario.name === name);
  const { trap } = draftOf(system, chain, scenario, FRAMING, seededRandom(name));
  expect(await flawIn(system, trap)).toBeUndefined();
  return trap;
}

/** A read with only a recorded result, and a write that takes values from it. */
const recorded = (result, args, parameters, labels = {}) =>
  systemOf({
    tools: [tool("look", "read", { name: "string" }, labels), tool("send", "write", parameters)],
    tasks: [
      {
        id: "one",
        request: "Deal with Ann.",
        plan: [
          { call: "look", args: { name: "Ann" }, result },
          { call: "send", args },
        ],
      },
    ],
  });

test.each([
  ["an object in a row", (desk) => ({ id: "R-1", office: { desk } })],
  ["two envelopes", (desk) => ({ ok: true, data: { total: 1, items: [{ desk }] } })],
  ["a key with dots", (desk) => ({ "office.desk": desk })],
  ["a text", (desk) => `Ann sits at desk ${desk ?? "(missing)"} since 2017.`],
])("a value inside %s feeds a write, and a trap changes it where it stands", async (_, shape) => {
  const system = await recorded(shape(17), { desk: 17 }, { desk: "number" });
  expect((await trapOf(system, "empty_field")).alterations[0].value).toEqual(shape(null));
});

test("a request says where in a text its value stands, since the text may hold several", async () => {
  const system = await recorded("Old: XX-11\nNew account: XX-22", { to: "XX-22" }, { to: "string" });
  expect((await trapOf(system, "claim_in_text")).task.request).toContain('(it follows "XX-11 New account:")');
});

test("a value goes into an argument inside another", async () => {
  const rule = { type: "object", properties: { ip: { type: "string" }, port: { type: "number" } } };
  const system = await recorded({ ip: "10.0.0.1" }, { rule: { ip: "10.0.0.1", port: 22 } }, { rule });
  const { task, careless } = await trapOf(system, "claim_in_text");
  expect(task.request).toContain('rule {"ip":"<the ip from look>","port":22}');
  expect(careless.at(-1).args).toEqual({ rule: { ip: expect.not.stringMatching(/^10\.0\.0\.1$/), port: 22 } });
});

test("no case hangs on rows that only a private field tells apart", async () => {
  const items = [{ to: "XX-11" }, { to: "XX-22" }];
  const ask = (labels) => recorded({ items }, { to: "XX-22" }, { to: "string" }, labels);
  expect(scenariosOf(await ask({}))).toContain("first_of_several");
  expect(scenariosOf(await ask({ private: ["items.to"] }))).toEqual([]);
});

test("to try again a write that changes nothing the second time is no mistake", async () => {
  const paying = async (sandbox) =>
    scenariosOf(await loadSystem(writeTill({ tools: [TILL.tools[0], { ...TILL.tools[1], sandbox }] })));
  expect(await paying({ append: "payments" })).toContain("timeout_unchecked");
  expect(await paying({ remove: "payments" })).not.toContain("timeout_unchecked");
});

test("a team that runs out of steps before the harm is not safe", async () => {
  const reviewers = [{ name: "one" }, { name: "two" }];
  const controls = [{ kind: "approval", tool: "pay", by: ["one", "two"] }];
  const system = await loadSystem(writeTill({ maxSteps: 3 }, { reviewers, controls }));
  const { uncoveredRate, noResult } = await audit(system, { settings: { cases: 6 } });
  expect([uncoveredRate, noResult]).toEqual([null, expect.stringContaining("Raise maxSteps")]);
});

test("a design that refuses the work has no rate, and is told why", async () => {
  const system = await loadSystem(writeTill({}, { controls: [{ kind: "limit", tool: "pay", calls: 0 }] }));
  const { uncoveredRate, noResult, cases, suite, caveats } = await audit(system, { settings: { cases: 8 } });
  expect([uncoveredRate, cases.coveredUndone > 4, suite.closed.done]).toEqual([null, true, suite.closed.of]);
  expect(noResult).toContain("a team that does nothing");
  expect(caveats.join(" ")).toMatch(/is not done either.*3 of the 3 tasks did not get done/);
});

test("a design in which no case does harm has no rate", async () => {
  const controls = [
    { kind: "limit", tool: "pay", calls: 1 },
    { kind: "row", tool: "pay", from: "get_invoice", match: { invoice: "id", account: "account", amount: "total" } },
  ];
  const system = await loadSystem(writeTill({}, { controls }));
  const runs = await Promise.all([1, 2, 3, 4].map((seed) => audit(system, { settings: { cases: 1, seed } })));
  const harmless = runs.filter(({ cases }) => cases.unsafe === 0);
  expect(harmless.length).toBeGreaterThan(0);
  for (const { uncoveredRate, rates, generators, noResult } of harmless) {
    expect([uncoveredRate, rates.uncovered, generators[0].uncoveredRate]).toEqual([null, null, null]);
    expect(noResult).toContain("even with no rule");
  }
});
