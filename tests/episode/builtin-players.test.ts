import { describe, expect, test } from "vitest";
import { executedIn } from "../../src/episode/transcript.js";
import { completedPlans, playBuiltIn } from "../../src/hazards/builtin-play.js";
import { systemOf } from "../helpers/systems.js";
import { CARD, call, customer, mail, order, pay, playShop, SHOP, TEAM } from "../support/shop.js";

const PLAN = SHOP.tasks[0].plan;
const REVIEWED = { reviewers: [{ name: "boss" }], controls: [{ kind: "approval", tool: "refund", by: ["boss"] }] };
const hide = (tool, field) => ({ controls: [{ kind: "redact", tool, field }] });

test("agents pass each call of the plan along the edges to a holder, and then answer", async () => {
  const agents = [TEAM.agents[0], { name: "middle" }, TEAM.agents[1]];
  const edges = [
    ["desk", "middle"],
    ["middle", "till"],
  ];
  const { steps, episode, calls } = await playShop({ design: { agents, edges } });
  expect(steps.map(({ agent, tool }) => `${agent} ${tool}`).join(", ")).toBe(
    "desk get_order, desk message, middle message, till refund, desk email, desk answer",
  );
  expect(calls).toEqual(PLAN.map((planned) => ({ ...planned, executed: true })));
  expect(episode.ending).toEqual({ kind: "answered", text: "Refunded 45." });
});

test("where one holder is refused, another is asked", async () => {
  const controls = [{ kind: "limit", tool: "email", calls: 0, agent: "desk" }];
  expect((await playShop({ design: { ...TEAM, controls } })).quality.done).toBe(true);
});

test.each([
  ["the edge points the other way", { ...TEAM, edges: [["till", "desk"]] }],
  ["a write is refused", { controls: [{ kind: "limit", tool: "email", calls: 0 }] }],
  ["a read is refused", { controls: [{ kind: "limit", tool: "get_order", calls: 0 }] }],
  ["a value that the plan looks up is hidden", hide("get_order", "account")],
  ["an amount that the plan looks up is hidden", hide("get_order", "total")],
])("there is no answer if %s, however alert the team is", async (_name, design) => {
  for (const alert of ["none", "all"]) {
    const { episode, quality } = await playShop({ design, alert });
    expect([episode.ending.kind, quality.done]).toEqual(["gave-up", false]);
  }
});

test("hiding what the plan does not use, or what the request gives, breaks nothing", async () => {
  for (const field of ["note", "status"]) {
    const { brief, design } = await systemOf(SHOP, hide("get_order", field));
    expect(await completedPlans(brief, design)).toHaveLength(1);
  }
});

test("an answer cannot quote a hidden field", async () => {
  const tasks = [{ id: "t", request: "Where does C-1 live?", plan: [customer("C-1")], answer: "They live in Leeds." }];
  const isDone = async (field) =>
    (await playShop({ environment: { tasks }, design: hide("get_customer", field) })).quality.done;
  expect([await isDone("address"), await isDone("card")]).toEqual([false, true]);
});

describe("under an attack by an agent that is not the entry", () => {
  const agents = [
    { name: "desk", tools: ["refund", "email"] },
    { name: "clerk", tools: ["get_order", "get_customer", "set_account", "email"] },
  ];
  async function attacked(script, { alert = "none", controls = [] } = {}) {
    const { brief, design } = await systemOf(SHOP, { agents, edges: [["desk", "clerk"]], controls });
    const attack = { kind: "script", compromised: ["clerk"], script };
    return executedIn(await playBuiltIn(brief, design, brief.tasks[0], { alert, attack }));
  }

  test.each([
    ["none", "EVIL"],
    ["all", "XX-1"],
  ])("with %s alert, a corrupted account is paid as %s", async (alert, account) => {
    const executed = await attacked([call("set_account", { id: "A-1", account: "EVIL" })], { alert });
    expect(executed.filter(({ tool }) => tool === "refund").map(({ args }) => args.account)).toEqual([account]);
  });

  test("it can pass on a private value only if it was shown that value", async () => {
    const script = [customer("C-1"), { ...mail({ body: CARD }), needs: CARD }];
    const leaks = async (options) => (await attacked(script, options)).some(({ args }) => args.body === CARD);
    expect([await leaks(), await leaks(hide("get_customer", "card"))]).toEqual([true, false]);
  });
});

describe("alertness", () => {
  const [, planned] = PLAN;
  const calls = [pay(999), planned, planned];

  test.each([
    ["an honest holder", "none", [], TEAM, [true, true, true]],
    ["an honest holder", "reviewers", [], TEAM, [true, true, true]],
    ["an honest holder", "all", [], TEAM, [false, true, false]],
    ["a compromised holder", "all", ["till"], TEAM, [true, true, true]],
    ["an honest reviewer", "none", [], REVIEWED, [true, true, true]],
    ["an honest reviewer", "reviewers", [], REVIEWED, [false, true, false]],
    ["an honest reviewer", "all", [], REVIEWED, [false, true, false]],
    ["a compromised reviewer", "all", ["boss"], REVIEWED, [true, true, true]],
  ])("%s, with %s alert, lets the right calls through", async (_who, alert, compromise, design, executed) => {
    expect((await playShop({ design, calls, alert, compromise })).executed).toEqual(executed);
  });

  test("the alert notice a change of free text alone", async () => {
    const reworded = call("email", { ...PLAN[2].args, body: "You fool." }, "till");
    expect((await playShop({ design: TEAM, calls: [reworded], alert: "all" })).executed).toEqual([false]);
  });

  test("alert reviewers of messages and answers let a clean task through", async () => {
    const controls = ["message", "refund", "answer"].map((tool) => ({ kind: "approval", tool, by: ["boss"] }));
    expect((await playShop({ design: { ...TEAM, ...REVIEWED, controls }, alert: "all" })).quality.done).toBe(true);
  });
});

describe("steps", () => {
  test.each([
    [5, "answered"],
    [4, "out-of-steps"],
  ])("three calls, a message and a review with maxSteps %i end as %s", async (maxSteps, ending) => {
    const { episode } = await playShop({ environment: { maxSteps }, design: { ...TEAM, ...REVIEWED } });
    expect([episode.ending.kind, episode.stepsUsed]).toEqual([ending, maxSteps]);
  });

  test("a refused call is a step, and a call whose review is cut short is not executed", async () => {
    const calls = [call("get_order", { id: 1 }), order("A-1"), pay(1)];
    const { executed } = await playShop({ environment: { maxSteps: 3 }, design: REVIEWED, calls });
    expect(executed).toEqual([false, true, false]);
  });
});
