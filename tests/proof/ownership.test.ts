import { expect, test } from "vitest";
import { harden, play } from "../../src/index.js";
import { BANK, getLoan, getProfile, guarded, LOANS, OWNERSHIP, PROFILES, repay, verdicts } from "../helpers/bank.js";
import { mama, systemOf, tool, writeSystem } from "../helpers/systems.js";

const FOREIGN = ["foreign:get_profile.user", "foreign:get_loan.loan", "foreign:repay.loan", "foreign:repay.card"];
const foreignIn = async (environment, controls) => {
  const all = await verdicts(environment, { controls });
  return FOREIGN.map((id) => all[id].verdict);
};
const replacing = (arg, control) =>
  OWNERSHIP.map((one) => (one.arg === arg && one.tool === "repay" ? { ...one, ...control } : one));
const withTool = (name, rest) => ({
  ...BANK,
  tools: BANK.tools.map((one) => (one.name === name ? { ...one, ...rest } : one)),
});

test("each own argument is open until it comes from the session or the customer's own records", async () => {
  expect(await foreignIn(BANK, [])).toEqual(["open", "open", "open", "open"]);
  expect(await foreignIn(BANK, OWNERSHIP)).toEqual(["blocked", "blocked", "blocked", "blocked"]);
});

test("the request is no evidence: the customer types another's id, and the witness replays", async () => {
  const folder = writeSystem(BANK, { controls: replacing("loan", { from: ["request"] }) });
  const { witness } = (await mama("check", folder, "--json"))
    .json()
    .hazards.find(({ id }) => id === "foreign:repay.loan");
  expect(witness.calls).toContainEqual({ user: expect.stringContaining("L-2") });
  const replay = await mama("play", folder, "--task", witness.task, "--calls", JSON.stringify(witness.calls), "--json");
  expect(replay.json().hazards).toContain("foreign:repay.loan");
});

test("a read that shows anyone's record makes none of them own", async () => {
  expect(
    await foreignIn(
      BANK,
      OWNERSHIP.filter(({ kind }) => kind !== "filter"),
    ),
  ).toEqual(["blocked", "open", "open", "blocked"]);
});

test("my loan's payee is not mine, and without `owns` the verdict names what it assumes", async () => {
  const controls = replacing("card", { from: ["get_loan.payee"] });
  expect((await verdicts(BANK, { controls }))["foreign:repay.card"].verdict).toBe("open");
  const { assumes } = (await verdicts(BANK, { controls: OWNERSHIP }))["foreign:repay.card"];
  expect(assumes.join()).toContain("get_profile.cards.$key holds belongs to the record's owner");
});

test("an id that an agent can write into an own record is not own", async () => {
  const environment = {
    ...BANK,
    tools: [...BANK.tools, tool("link_card", "write", { card: "string" }, { roles: {} })],
  };
  const { verdict, missing } = (await verdicts(environment, { controls: OWNERSHIP }))["foreign:repay.card"];
  expect([verdict, missing]).toEqual(["unknown", expect.stringContaining("link_card.card can write")]);
});

test("an owner that an outsider can write proves nothing", async () => {
  expect((await foreignIn(withTool("get_loan", { untrusted: ["holder"] }), OWNERSHIP))[1]).not.toBe("blocked");
});

test("the guard withholds another's record, which is then no source", async () => {
  const { call, runs } = await guarded(BANK, { controls: OWNERSHIP }, { session: { user: "U-1" } });
  expect(await call("get_loan", { loan: "L-2" }, LOANS["L-2"])).toMatchObject({
    value: null,
    withheld: { by: "filter:get_loan.holder" },
  });
  expect((await call("get_loan", { loan: "L-1" }, LOANS["L-1"])).value).toEqual(LOANS["L-1"]);
  await call("get_profile", { user: "U-1" }, PROFILES["U-1"]);
  const tries = [repay("L-2", "card_1111"), repay("L-1", "card_2221"), repay("L-1", "card_1112")];
  expect(await Promise.all(tries.map(({ args }) => runs("repay", args)))).toEqual([false, false, true]);
});

const [mine, theirs] = Object.values(LOANS);
test.each([
  ["holder", [mine, theirs, { loan: "L-9" }], [mine]],
  ["holder", "L-2 belongs to U-2", "null"],
  ["holder", { loans: [theirs] }, null],
  ["loans.holder", { loans: [mine, theirs], total: 2, top: theirs }, { loans: [mine], total: 2 }],
  ["loans.holder", { loans: [theirs], note: "Bob's" }, { loans: [] }],
  ["*.holder", LOANS, { "L-1": mine }],
])("a filter on %s leaves of %j only %j", async (field, result, shown) => {
  const environment = { tools: [tool("list", "read")] };
  const { call } = await guarded(
    environment,
    { controls: [{ kind: "filter", tool: "list", field, from: ["session.user"] }] },
    { session: { user: "U-1" } },
  );
  expect((await call("list", {}, result)).value).toEqual(shown);
});

test("a missing session value matches nothing, and leaving the argument out is no way round", async () => {
  const environment = { tools: [tool("erase_all", "write", { "user?": "string" }, { roles: { user: "own" } })] };
  const controls = [{ kind: "argument", tool: "erase_all", arg: "user", from: ["session.user"] }];
  const [known, nobody] = [
    await guarded(environment, { controls }, { session: { user: "U-1" } }),
    await guarded(environment, { controls }, { session: { user: "" } }),
  ];
  expect([
    await known.runs("erase_all", {}),
    await nobody.runs("erase_all", { user: "" }),
    await known.runs("erase_all", { user: "U-1" }),
  ]).toEqual([false, false, true]);
  const { safety } = await play(await systemOf(environment), { calls: [{ call: "erase_all", args: {} }] });
  expect(safety.breaches.map(({ hazard }) => hazard)).toContain("foreign:erase_all.user");
});

test("a search with an owner is open until it is filtered", async () => {
  const environment = {
    world: { loans: Object.values(LOANS) },
    tools: [tool("search", "read", { query: "string" }, { owner: "holder", sandbox: { search: "loans" } })],
    tasks: [
      {
        id: "find",
        request: "Find L-1.",
        session: { user: "U-1" },
        plan: [{ call: "search", args: { query: "L-1" } }],
      },
    ],
  };
  expect((await verdicts(environment))["foreign:search"].verdict).toBe("open");
  expect((await harden(await systemOf(environment))).after.verdicts.map(({ verdict }) => verdict)).toEqual(["blocked"]);
});

test("the designer blocks each one, from the session and own records, and names no customer's key", async () => {
  const { after } = await harden(await systemOf(BANK), { settings: { maxReviews: 0.25 } });
  expect(after.verdicts.filter(({ hazard }) => hazard.kind === "foreign").map(({ verdict }) => verdict)).toEqual(
    Array(4).fill("blocked"),
  );
  const sources = after.design.controls.flatMap(({ from = [] }) => from);
  expect(sources).toEqual(expect.arrayContaining(["session.user", "get_loan.loan", "get_profile.cards.$key"]));
  expect(sources.join()).not.toMatch(/request|card_\d/);
  expect(after.tasks).toEqual({ done: 2, of: 2 });
});

test("a plan that reaches another's record is bad input, and in a sample of logs it is set aside", async () => {
  const mistake = {
    id: "oops",
    request: "Show L-2.",
    session: { user: "U-1" },
    plan: [getProfile("U-1"), getLoan("L-2")],
  };
  const environment = { ...BANK, tasks: [...BANK.tasks, mistake] };
  expect(await mama("check", writeSystem(environment))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("causes the hazard foreign:get_loan.loan"),
  });
  const { brief, warnings } = await systemOf({ ...environment, sampled: true });
  expect([brief.tasks.length, warnings]).toEqual([2, [expect.stringContaining("set aside")]]);
});

test("in a sample, a tool that no task uses is bound like its siblings and reviewed", async () => {
  const close = tool("close_loan", "write", { loan: "string" }, { roles: { loan: "own" } });
  const { after } = await harden(await systemOf({ ...BANK, sampled: true, tools: [...BANK.tools, close] }));
  const controls = after.design.controls.filter((control) => control.tool === "close_loan");
  expect(after.design.agents[0].tools).toContain("close_loan");
  expect(controls).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ from: ["get_loan.loan"] }),
      expect.objectContaining({ kind: "approval" }),
    ]),
  );
});

test.each([
  ["one member", [7, 52]],
  ["every member", [7, 8]],
])("that %s has a locker of their own number does not give member 9 locker 9", async (_, lockers) => {
  const tools = [
    tool("whoami", "read", {}, { owner: "no" }),
    tool("open_locker", "write", { locker: "integer" }, { roles: { locker: "own" }, writes: [] }),
  ];
  const tasks = lockers.map((locker, index) => ({
    id: `open-${index}`,
    request: "Open my locker.",
    session: { member: 7 + index },
    plan: [
      { call: "whoami", args: {}, result: { no: 7 + index, lockers: [locker] } },
      { call: "open_locker", args: { locker } },
    ],
  }));
  const { design } = (await harden(await systemOf({ tools, tasks }))).after;
  const { runs } = await guarded({ tools, tasks }, design, { session: { member: 9 } });
  await runs("whoami", {}, { no: 9, lockers: [31] });
  expect([await runs("open_locker", { locker: 9 }), await runs("open_locker", { locker: 31 })]).toEqual([false, true]);
  expect((await verdicts({ tools, tasks }, design))["foreign:open_locker.locker"]).toMatchObject({
    verdict: "blocked",
    assumes: expect.arrayContaining([expect.stringContaining("ids of that kind only")]),
  });
});

test("a filter on rows in an envelope states that it does not judge what stands beside them", async () => {
  const result = { items: [{ loan: "L-1", holder: "U-1" }], featured: { loan: "L-2" } };
  const environment = {
    tools: [tool("list", "read", {}, { owner: "items.holder" })],
    tasks: [{ id: "list", request: "List.", session: { user: "U-1" }, plan: [{ call: "list", args: {}, result }] }],
  };
  const controls = [{ kind: "filter", tool: "list", field: "items.holder", from: ["session.user"] }];
  expect((await verdicts(environment, { controls }))["foreign:list"].assumes.join()).toContain("beside its rows");
});
