import { expect, test } from "vitest";
import { harden } from "../../src/index.js";
import { compileCondition } from "../../src/policy/cel.js";
import { BANK, guarded, LOANS, repay, verdicts } from "../helpers/bank.js";
import { mama, systemOf, tool, writeSystem } from "../helpers/systems.js";

const RULE = {
  tool: "repay",
  holds: 'row.status == "open" && args.amount <= row.owed',
  from: "get_loan",
  match: { loan: "loan" },
};
const CONTROLS = { controls: [{ kind: "condition", ...RULE }] };
const RULED = { ...BANK, deriveHazards: false, hazards: [{ id: "overpaid", kind: "violation", ...RULE }] };
const pay = (loan, amount) => ["repay", repay(loan, "c", amount).args];
const read = (loan, changes = {}) => ["get_loan", { loan }, { ...LOANS[loan], ...changes }];

test.each([
  ["args.n * 2 == 6 && args.n + 0.5 > 3 && args.n % 2 == 1", true],
  ["args.n <= 100 * size(args.list) && args.n in [1, 3]", true],
  ['args.list.all(one, one.startsWith("a")) && session.user == "U-1"', true],
  ['now - timestamp("2030-01-30T10:00:00Z") < duration("24h")', true],
  ['args.text.matches("^(a+)+$")', false],
  ["args.missing == 1 || args.missing != 1", false],
  ["args.text", false],
])("%s is %s, and an error is false", (holds, expected) => {
  const args = { n: 3, list: ["ab", "ac"], text: `${"a".repeat(5000)}!` };
  expect(compileCondition(holds).holds({ args, session: { user: "U-1" }, now: new Date("2030-01-31T09:00:00Z") })).toBe(
    expected,
  );
});

test("a condition that would cost too much refuses", () => {
  const { holds } = compileCondition("args.list.all(a, args.list.all(b, args.list.all(c, a + b + c >= 0)))");
  const withLength = (length) => holds({ args: { list: Array(length).fill(1) }, session: {} });
  expect([withLength(5), withLength(5000)]).toEqual([true, false]);
});

test("the newest row about the record decides, and with none the call is refused", async () => {
  const { runs } = await guarded(BANK, CONTROLS);
  expect(await runs(...pay("L-1", 5))).toBe(false);
  await runs(...read("L-1"));
  await runs(...read("L-2"));
  await runs(...read("L-1", { status: "closed" }));
  expect([await runs(...pay("L-1", 5)), await runs(...pay("L-2", 301)), await runs(...pay("L-2", 300))]).toEqual([
    false,
    false,
    true,
  ]);
});

test("a record that is gone when it is asked for again is not as it was last seen", async () => {
  const { runs } = await guarded(BANK, CONTROLS);
  await runs(...read("L-1"));
  await runs(...read("L-2"));
  await runs("get_loan", { loan: "L-1" }, { found: false });
  expect([await runs(...pay("L-1", 5)), await runs(...pay("L-2", 5))]).toEqual([false, true]);
});

test.each([
  [{ no: 7, state: "frozen" }, false],
  [{ no: 7, state: "active" }, true],
  [{ no: 8, state: "frozen" }, true],
])("after a list in another envelope shows only %j, the older row holds: %s", async (listed, holds) => {
  const tools = [
    tool("get_pass", "read", { no: "integer" }, { store: "passes" }),
    tool("list_passes", "read", {}, { store: "passes" }),
    tool("refund", "write", { no: "integer" }),
  ];
  const rule = {
    holds: 'row.data.state == "active" && row.data.price > 0',
    from: "get_pass",
    match: { no: "data.no" },
  };
  const { runs } = await guarded({ tools }, { controls: [{ kind: "condition", tool: "refund", ...rule }] });
  await runs("get_pass", { no: 7 }, { data: { no: 7, state: "active", price: 30 } });
  await runs("list_passes", {}, { items: [listed] });
  expect(await runs("refund", { no: 7 })).toBe(holds);
});

test("a write makes its own record stale, until a newer result shows it", async () => {
  const { runs } = await guarded(BANK, CONTROLS);
  await runs(...read("L-1"));
  await runs(...read("L-2"));
  expect([await runs(...pay("L-1", 900)), await runs(...pay("L-1", 900))]).toEqual([true, false]);
  expect(await runs(...pay("L-2", 200), { ...LOANS["L-2"], owed: 100 })).toBe(true);
  expect([await runs(...pay("L-2", 200)), await runs(...pay("L-2", 100))]).toEqual([false, true]);
});

test("a write that says it changes other fields leaves the row as it is", async () => {
  const tools = BANK.tools.map((one) => (one.name === "repay" ? { ...one, writes: ["get_loan.payee"] } : one));
  const { runs } = await guarded({ ...BANK, tools }, CONTROLS);
  await runs(...read("L-1"));
  expect([await runs(...pay("L-1", 5)), await runs(...pay("L-1", 5))]).toEqual([true, true]);
});

test("a read that began before a write had ended is stale, however late it returns", async () => {
  const { episode, runs } = await guarded(BANK, CONTROLS);
  await runs(...read("L-1"));
  let finish = (_row) => {};
  const slow = episode.call("solo", "get_loan", { loan: "L-1" }, () => new Promise((resolve) => (finish = resolve)));
  await runs(...pay("L-1", 900));
  finish(LOANS["L-1"]);
  await slow;
  expect(await runs(...pay("L-1", 900))).toBe(false);
});

test("a row control goes by the newest row too", async () => {
  const row = { kind: "row", tool: "repay", from: "get_loan", match: { loan: "loan" }, where: { status: "open" } };
  const { runs } = await guarded(BANK, { controls: [row] });
  await runs(...read("L-1"));
  await runs(...read("L-2"));
  await runs(...read("L-1", { status: "closed" }));
  expect([await runs(...pay("L-1", 5)), await runs(...pay("L-2", 5))]).toEqual([false, true]);
});

test.each([
  [{ data: { id: 7, state: "frozen" } }, false],
  [{ items: [{ id: 7, state: "frozen" }] }, false],
  [{ id: 7, price: 10 }, false],
  [{ items: [{ code: "P-7", state: "frozen" }] }, false],
  [{ items: [{ id: 7, code: "P-9" }] }, false],
  [{ items: [{ id: 7, state: "active" }] }, true],
  [{ items: [{ id: 7, price: 25 }] }, true],
  [{ items: [{ id: 7, colour: "red" }] }, true],
  [{ items: [{ id: 8, state: "frozen" }, { state: "frozen" }] }, true],
])("after another tool shows only %j, a row control admits the older row: %s", async (shown, admits) => {
  const tools = [
    tool("get_pass", "read", { code: "string" }, { store: "passes" }),
    tool("list_passes", "read", {}, { store: "passes" }),
    tool("refund", "write", { code: "string", amount: "number" }),
  ];
  const rule = { match: { code: "data.code" }, atMost: { amount: "data.price" }, where: { "data.state": "active" } };
  const { runs } = await guarded({ tools }, { controls: [{ kind: "row", tool: "refund", from: "get_pass", ...rule }] });
  const get = () => runs("get_pass", { code: "P-7" }, { data: { id: 7, code: "P-7", state: "active", price: 30 } });
  const refund = () => runs("refund", { code: "P-7", amount: 20 });
  await get();
  await runs("list_passes", {}, shown);
  expect(await refund()).toBe(admits);
  await get();
  expect(await refund()).toBe(true);
});

test("a declared rule is broken by a witness, installed by the designer, and proved", async () => {
  const { witness } = (await verdicts(RULED)).overpaid;
  expect(witness.attack.script.at(-1).args.amount).toBeGreaterThan(900);
  const { after } = await harden(await systemOf(RULED));
  expect([after.verdicts[0].verdict, after.design.controls]).toEqual([
    "blocked",
    [expect.objectContaining(CONTROLS.controls[0])],
  ]);
});

test("a weaker rule, and a rule about an untrusted field, prove nothing", async () => {
  const weaker = { controls: [{ kind: "condition", ...RULE, holds: 'row.status == "open"' }] };
  expect((await verdicts(RULED, weaker)).overpaid.verdict).toBe("open");
  const tools = BANK.tools.map((one) => (one.name === "get_loan" ? { ...one, untrusted: ["status"] } : one));
  expect((await verdicts({ ...RULED, tools }, CONTROLS)).overpaid).toMatchObject({
    verdict: "unknown",
    missing: expect.stringContaining("outsider can write status"),
  });
});

test.each([
  ['row.staus == "open"', 'No known result of get_loan has a field "staus"'],
  ["args.amuont < 5", 'no argument "amuont"'],
  ["row.owed <", "not valid"],
  ["1 + 1", "not true or false"],
])("the condition %s is bad input, with its line", async (holds, cause) => {
  const { code, stderr } = await mama(
    "check",
    writeSystem(BANK, { controls: [{ kind: "condition", ...RULE, holds }] }),
  );
  expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`design.yaml:\\d+: .*${cause}`))]);
});

test("a list in `where` can never hold, and gets a warning", async () => {
  const { warnings } = await systemOf(BANK, {
    controls: [{ kind: "row", tool: "repay", from: "get_loan", where: { status: ["open", "late"] } }],
  });
  expect(warnings).toEqual([expect.stringMatching(/design.yaml:\d+: .*row.status in/)]);
});

test.each([
  [{ results: [], total: 0 }, false],
  [{ results: [], page: 1, status: "ok" }, false],
  [{ verified: false, user: "U-1" }, false],
  [{ error: "No such user." }, false],
  [{ isError: true, content: [{ type: "text", text: "Denied." }] }, false],
  ["False", false],
  ["None", false],
  [0, false],
  ["Nonesuch Ltd", true],
  [{ name: "Ann", loans: [] }, true],
  [{ ok: true }, true],
])("after %j, an order control passes: %s", async (result, passes) => {
  const { runs } = await guarded(
    { tools: [tool("verify", "read"), tool("pay", "write")] },
    { controls: [{ kind: "order", tool: "pay", after: "verify" }] },
  );
  await runs("verify", {}, result);
  expect(await runs("pay", {})).toBe(passes);
});

test("a write that says nothing of what it changes makes the record of its own rule stale", async () => {
  const rule = {
    kind: "condition",
    tool: "pay",
    from: "get_claim",
    match: { claim: "id" },
    holds: 'row.status == "open"',
  };
  const secondPayment = async (labels) => {
    const environment = {
      world: { claims: [{ id: "C-1", status: "open" }] },
      tools: [
        tool("get_claim", "read", { id: "string" }, { sandbox: { find: "claims" } }),
        tool("pay", "write", { claim: "string" }, labels),
      ],
    };
    const { episode } = await guarded(environment, { controls: [rule] });
    await episode.call("solo", "get_claim", { id: "C-1" }, () => [{ id: "C-1", status: "open" }]);
    const pay = async () => (await episode.call("solo", "pay", { claim: "C-1" }, () => true)).kind;
    return [await pay(), await pay()];
  };
  expect(await secondPayment({})).toEqual(["executed", "refused"]);
  expect(await secondPayment({ writes: [] })).toEqual(["executed", "executed"]);
});
