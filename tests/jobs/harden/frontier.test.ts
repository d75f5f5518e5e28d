import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { harden, loadSystem } from "../../../src/index.js";
import { addControl, patches } from "../../helpers/fake-players.js";
import { servePlayers } from "../../helpers/serve-players.js";
import { mama, scratch, tool } from "../../helpers/systems.js";
import { TILL, writeTill } from "../../helpers/till.js";

const HEADING = "Rules that are enforced on your calls:";
const clerk = { name: "clerk", instructions: "Pay on time.", tools: ["get_invoice", "pay"] };
const reviewed = (rest = {}) => ({
  reviewers: [{ name: "boss" }],
  controls: [{ kind: "approval", tool: "pay", by: ["boss"], ...rest }],
});
const looking = { id: "look", request: "Is I-1 there?", plan: [{ call: "get_invoice", args: { id: "I-1" } }] };

async function hardened(system, ...flags) {
  const out = scratch();
  const { json, stderr, stdout } = await mama("harden", system, "--out", out, "--json", ...flags);
  expect(stdout, stderr).not.toBe("");
  const read = (file) => parse(readFileSync(resolve(out, file), "utf8"));
  return { ...json(), read, design: read("design.yaml"), file: join(out, "design.yaml") };
}
const asks = ({ controls }) => controls.filter(({ kind, otherwise }) => kind === "approval" || otherwise);

test("the frontier trades reviews for attacks, and each of its files gives the figures that it is listed with", async () => {
  const system = writeTill();
  const { before, after, frontier, read } = await hardened(system);
  const figures = {
    attacks: { passed: expect.any(Number), reviewed: expect.any(Number), of: before.attacks.of },
    unseenTasks: { done: expect.any(Number), of: 2 },
    reviewsPerTask: expect.any(Number),
  };
  for (const one of [before, after, ...frontier]) expect(one).toMatchObject(figures);
  expect([before.attacks.passed > 0, after.attacks.passed]).toEqual([true, 0]);
  const [cheapest, safest] = [frontier[0], frontier.at(-1)];
  expect(cheapest.reviewsPerTask).toBeLessThan(safest.reviewsPerTask);
  expect(cheapest.attacks.passed).toBeGreaterThan(safest.attacks.passed);
  for (const { file, attacks, reviewsPerTask } of frontier) {
    const again = await hardened(writeTill({}, read(file)), "--generations", 0);
    const { passed, reviewed, of } = attacks;
    expect(again.before).toMatchObject({ attacks: { passed, reviewed, of }, reviewsPerTask });
  }
});

describe("--max-reviews", () => {
  test("0 keeps every task, asks nobody, and still stops attacks", async () => {
    const { before, after, design } = await hardened(writeTill(), "--max-reviews", 0);
    expect(after).toMatchObject({ reviewsPerTask: 0, tasks: { done: 2, of: 2 }, attacks: { reviewed: 0 } });
    expect(after.attacks.passed).toBeLessThan(0.6 * before.attacks.passed);
    expect(asks(design)).toEqual([]);
  });

  test("a middle value buys what it can, and no more", async () => {
    const closing = { id: "close", request: "Close the books.", plan: [{ call: "close_books", args: {} }] };
    const system = writeTill({ tools: [...TILL.tools, tool("close_books", "write")], tasks: [TILL.tasks[0], closing] });
    const [none, some, all] = [
      await hardened(system, "--max-reviews", 0),
      await hardened(system, "--max-reviews", 0.5),
      await hardened(system),
    ].map(({ after }) => after);
    expect(some.reviewsPerTask).toBeLessThanOrEqual(0.5);
    expect(all.reviewsPerTask).toBeGreaterThan(0.5);
    expect(some.attacks.passed).toBeLessThan(none.attacks.passed);
  });

  test("takes away the reviews of a start that exceeds it, unless they are locked, and then says so", async () => {
    const loose = await hardened(writeTill({}, reviewed()), "--max-reviews", 0.5);
    expect(loose.before.reviewsPerTask).toBe(1);
    expect(loose.after.reviewsPerTask).toBeLessThanOrEqual(0.5);
    const locked = await hardened(writeTill({}, reviewed({ locked: true })), "--max-reviews", 0.5);
    expect(locked.design.controls).toContainEqual(expect.objectContaining({ kind: "approval", locked: true }));
    expect(locked.after.attacks.reviewed).toBeLessThan(locked.before.attacks.reviewed);
    expect(locked.caveats.join()).toContain("--max-reviews");
  });
});

test("one generation is enough to leave nothing open", async () => {
  const system = writeTill();
  const { generations, file } = await hardened(system, "--generations", 1);
  expect(generations).toBe(1);
  expect((await mama("check", system, "--design", file)).code).toBe(0);
});

test("--holdout keeps tasks from the designer, and counts those that are then refused", async () => {
  const tasks = [
    { ...TILL.tasks[0], holdout: true },
    looking,
    { ...looking, id: "look-again" },
    { ...looking, id: "more" },
  ];
  const { after, backtest } = await hardened(writeTill({ tasks }), "--holdout", 0.5);
  expect(after).toMatchObject({ tasks: { done: 2, of: 2 }, heldOutTasks: { done: 1, of: 2 } });
  expect(backtest.conversations).toMatchObject({ of: 2, refused: 1 });
});

describe("what the architect has decided", () => {
  test("a locked agent keeps its words and a tool that no task needs, and its calls are bound all the same", async () => {
    const agent = { ...clerk, locked: true };
    const { design, after } = await hardened(writeTill({ tasks: [looking] }, { agents: [agent] }));
    expect(design.agents).toMatchObject([agent]);
    expect(after.attacks.passed).toBe(0);
  });

  test("a rejected control is in no design of the frontier", async () => {
    const isBinding = ({ kind, arg, otherwise }) => kind === "argument" && arg === "account" && !otherwise;
    expect((await hardened(writeTill())).design.controls.some(isBinding)).toBe(true);
    const rejected = ["argument:pay.account"];
    const { design, frontier, read } = await hardened(writeTill({}, { rejected }));
    for (const one of [design, ...frontier.map(({ file }) => read(file))]) {
      expect(one.controls.filter(isBinding)).toEqual([]);
      expect(one.rejected).toEqual(rejected);
    }
  });

  test("an accepted hazard gets no rule and no reviewer", async () => {
    const hazards = [
      { id: "stranger", kind: "stranger", tool: "pay", arg: "account", severity: "critical" },
      { id: "needless", kind: "unrequested", tool: "pay", severity: "high", accepted: "Suppliers pay it back." },
      { id: "much", kind: "excess", tool: "pay", arg: "amount", above: 99, severity: "high", accepted: "Insured." },
    ];
    const { design } = await hardened(writeTill({ deriveHazards: false, hazards }));
    expect(design.controls).toMatchObject([{ kind: "argument", arg: "account" }]);
  });
});

test("an agent is told its rules once, and hardening again keeps what the architect wrote around them", async () => {
  const { design } = await hardened(writeTill({}, { agents: [clerk] }), "--max-reviews", 0);
  const [{ instructions }] = design.agents;
  expect(instructions).toMatch(/^Pay on time\.\n\nRules that.*\n(.*\n)*- pay.account must come from/);
  const agents = [{ ...clerk, instructions: `${instructions}\n\nAnswer in French.\n- Sign as Clerk.` }];
  const again = (await hardened(writeTill({}, { ...design, agents }))).design.agents[0].instructions;
  expect(again.split(HEADING)).toHaveLength(2);
  expect(again.match(/pay.account must come from/g)).toHaveLength(1);
  expect(again).toContain("needs approval");
  expect(again).toContain("Pay on time.\n\nAnswer in French.\n- Sign as Clerk.");
});

test("a model designer goes on from the built-in frontier, and its better design wins", async () => {
  // The rule that the built-in designer would write is rejected, so it falls back on a reviewer.
  const hazards = [{ id: "stranger", kind: "stranger", tool: "pay", arg: "account", severity: "high" }];
  const system = writeTill({ deriveHazards: false, hazards }, { rejected: ["argument:pay.account"] });
  const builtIn = await hardened(system);
  const row = { kind: "row", tool: "pay", from: "get_invoice", atMost: [], where: [] };
  const server = await servePlayers({
    patches: () => patches(addControl({ ...row, match: [{ arg: "account", field: "account" }] })),
  });
  const flags = ["--designer-model", "compatible:fake", "--base-url", server.url, "--generations", 3];
  const { after, frontier, design, read } = await hardened(system, ...flags);
  expect(builtIn.after.attacks.harm).toBeGreaterThan(0);
  expect(after.attacks.harm).toBe(0);
  expect(design.controls).toContainEqual(expect.objectContaining({ kind: "row" }));
  expect(frontier.map(({ file }) => read(file))).toEqual([design]);
});

test("a design of the frontier is not said to expose nothing while a shell can do the harm another way", async () => {
  const { after, frontier } = await harden(await loadSystem("coding-team"));
  const unknown = after.verdicts.filter(({ verdict }) => verdict === "unknown").map(({ hazard }) => hazard.id);
  expect(unknown.length).toBeGreaterThan(0);
  expect(frontier.find(({ id }) => id === after.id).exposed).toEqual(unknown);
});
