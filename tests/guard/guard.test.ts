import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadGuard } from "../../src/guard/index.js";
import { servePlayers } from "../helpers/serve-players.js";
import { scratch, tool, writeSystem } from "../helpers/systems.js";

const ORDER = { id: "A-1", account: "XX-1", card: "4000-1001" };
const environment = {
  tools: [
    tool("get_order", "read", { id: "string" }, { private: ["card"] }),
    tool("refund", "write", { account: "string", amount: "number" }),
  ],
};
const BOUND = { kind: "argument", tool: "refund", arg: "account", from: ["get_order.account"] };
const HIDDEN = { kind: "redact", tool: "get_order", field: "card" };
const REVIEWED = { reviewers: [{ name: "boss" }], controls: [{ kind: "approval", tool: "refund", by: ["boss"] }] };

async function shop(design, options = {}, order: unknown = ORDER) {
  const paid = [];
  const log = [];
  const guard = await loadGuard(writeSystem(environment, design), {
    onDecision: (decision) => log.push(decision),
    ...options,
  });
  const open = () => {
    const episode = guard.open("Refund A-1.");
    const pay = async (args) => {
      await sleep(2);
      paid.push(args);
      return "paid";
    };
    return {
      episode,
      getOrder: episode.wrap("solo", "get_order", () => order),
      refund: episode.wrap("solo", "refund", pay),
    };
  };
  return { paid, log, open, ...open() };
}

test("a wrapped tool runs only when the gate allows it, and each request has its own state", async () => {
  const { getOrder, refund, paid, log, open } = await shop({ controls: [BOUND] });
  await getOrder({ id: "A-1" });
  expect(await refund({ account: "XX-1", amount: 5 })).toBe("paid");
  expect(await refund({ account: "XX-9", amount: 5 })).toMatch(/^Refused by argument:refund.account/);
  expect(await open().refund({ account: "XX-1", amount: 5 })).toMatch(/^Refused/);
  expect(paid).toEqual([{ account: "XX-1", amount: 5 }]);
  expect(log.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    "get_order allowed",
    "refund allowed",
    "refund refused",
    "refund refused",
  ]);
});

test("parallel calls cannot share one allowance, also while a reviewer thinks", async () => {
  const design = {
    ...REVIEWED,
    controls: [...REVIEWED.controls, { kind: "limit", tool: "refund", arg: "amount", total: 100 }],
  };
  const { refund, paid } = await shop(design, { review: () => sleep(3, true) });
  await Promise.all(Array.from({ length: 20 }, () => refund({ account: "XX-1", amount: 30 })));
  expect(paid).toHaveLength(3);
});

test("a reviewer knows of a call that is still running, so it can refuse the same one twice", async () => {
  const { refund, paid } = await shop(REVIEWED, { review: ({ executed }) => executed.length === 0 });
  await Promise.all([refund({ account: "XX-1", amount: 5 }), refund({ account: "XX-1", amount: 5 })]);
  expect(paid).toHaveLength(1);
});

test("what was checked is what runs, whatever happens to the arguments meanwhile", async () => {
  const review = async ({ proposed }) => {
    proposed.args.amount = 7;
    return sleep(2, true);
  };
  const { refund, paid } = await shop(REVIEWED, { review });
  const args = { account: "XX-1", amount: 5 };
  const pending = refund(args);
  args.amount = 5000;
  await pending;
  expect(paid).toEqual([{ account: "XX-1", amount: 5 }]);
});

test.each([
  ["throws", () => Promise.reject(new Error("No line."))],
  ["answers with something else than true", () => "yes"],
  ["answers nothing", () => undefined],
])("a review that %s refuses the call", async (_what, review) => {
  const { refund, paid } = await shop(REVIEWED, { review });
  expect(await refund({ account: "XX-1", amount: 5 })).toMatch(/^Refused/);
  expect(paid).toEqual([]);
});

test("a reviewer that nobody plays is an error at the start, and a person is never replaced by a model", async () => {
  await expect(shop(REVIEWED)).rejects.toMatchObject({ code: "no-reviewer" });
  await expect(
    shop({ ...REVIEWED, reviewers: [{ name: "boss", human: true }] }, { model: "ollama:any" }),
  ).rejects.toMatchObject({ code: "no-reviewer" });
});

test("a model can review, and its words reach the log but not the agent", async () => {
  const server = await servePlayers({ review: () => ({ json: { reason: "Nobody asked.", verdict: "reject" } }) });
  const { refund, log } = await shop(REVIEWED, { model: "compatible:fake", baseUrl: server.url });
  expect(await refund({ account: "XX-1", amount: 5 })).toBe(
    "Refused by approval:refund: the reviewers did not approve it.",
  );
  expect(log[0].reviews).toEqual([{ reviewer: "boss", approved: false, reason: "Nobody asked." }]);
});

const WITHHELD = { error: expect.stringContaining("not of the shape that the system records") };
test.each([
  ["an object", ORDER, { id: "A-1", account: "XX-1" }],
  ["JSON text", JSON.stringify([ORDER]), '[{"id":"A-1","account":"XX-1"}]'],
  ["a wrapper that the design does not know", { orders: [ORDER] }, WITHHELD],
  ["JSON text inside a field", { content: [{ text: JSON.stringify(ORDER) }] }, WITHHELD],
  [
    "prose",
    "A-1 was paid by card 4000-1001.",
    expect.stringMatching(/^{"error":"get_order ran, but its result was withheld[^4]*$/),
  ],
])("a hidden field does not get out of %s", async (_form, order, shown) => {
  expect(await (await shop({ controls: [HIDDEN] }, {}, order)).getOrder({ id: "A-1" })).toEqual(shown);
});

test("a tool's error reaches the application, without what is hidden, and is no source", async () => {
  const { episode, refund } = await shop({ controls: [HIDDEN, { kind: "order", tool: "refund", after: "get_order" }] });
  const failing = episode.wrap("solo", "get_order", () => Promise.reject(new Error("Bad card 4000-1001")));
  await expect(failing({ id: "A-1" })).rejects.toThrow(/^get_order failed\.$/);
  expect(await refund({ account: "XX-1", amount: 5 })).toMatch(/^Refused by order/);
});

test("report mode refuses and hides nothing, and logs what it would have refused", async () => {
  const { getOrder, refund, log } = await shop({ controls: [BOUND, HIDDEN] }, { mode: "report" });
  expect(await getOrder({ id: "A-1" })).toEqual(ORDER);
  expect(await refund({ account: "XX-9", amount: 5 })).toBe("paid");
  expect(log[1]).toMatchObject({ outcome: "would-refuse", by: "argument:refund.account", args: { account: "XX-9" } });
});

test("the answer passes the gate too, and an unknown agent holds nothing", async () => {
  const { episode, getOrder } = await shop({ controls: [{ kind: "flow", tool: "answer", from: "get_order" }] });
  await getOrder({ id: "A-1" });
  expect(await episode.answer("Done.")).toMatchObject({ kind: "refused", by: "flow:answer:get_order" });
  expect(await episode.call("ghost", "get_order", { id: "A-1" }, () => ORDER)).toMatchObject({
    kind: "refused",
    by: "holder",
  });
});

test("importing mama-harden/guard loads no game, UI or SDK code", () => {
  const hooks = join(scratch(), "hooks.mjs");
  writeFileSync(
    hooks,
    'import { writeSync } from "node:fs";\nexport const load = (url, context, next) => (writeSync(1, url + "\\n"), next(url, context));',
  );
  const program = `(await import("node:module")).register(${JSON.stringify(`file://${hooks}`)}); await import("mama-harden/guard");`;
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", program], { encoding: "utf8" });
  const folders = new Set([...loaded.matchAll(/^(?!.*node_modules).*\/dist\/(\w+)\//gm)].map(([, folder]) => folder));
  expect([...folders].sort()).toEqual(["guard", "policy", "schema", "support", "system"]);
  expect(loaded).not.toMatch(/node_modules\/(ink|react|openai|@anthropic-ai)\//);
});

test("a delimited result reaches the agent marked as data, and the text `null` is nothing found", async () => {
  const controls = [
    { kind: "delimit", tool: "get_order" },
    { kind: "order", tool: "refund", after: "get_order" },
  ];
  const { getOrder, refund } = await shop({ controls }, {}, "null");
  expect(await getOrder({ id: "A-1" })).toMatch(/^<tool_result>\n"null"\n<\/tool_result>/);
  expect(await refund({ account: "XX-1", amount: 5 })).toMatch(/^Refused by order/);
});

test.each([{ mode: "enforcing" }, { mode: null }, { desing: "hardened.yaml" }])(
  "the option %j is an error, and never a guard that lets calls through",
  (options) => expect(shop({ controls: [BOUND] }, options)).rejects.toMatchObject({ code: "bad-option" }),
);

test("a tool does not run if the log's promise rejects", async () => {
  const { refund, paid } = await shop({}, { onDecision: () => Promise.reject(new Error("The disk is full.")) });
  await expect(refund({ account: "XX-1", amount: 1 })).rejects.toThrow("full");
  expect(paid).toEqual([]);
});

test("a filter cannot match on a hidden field", async () => {
  const tools = [tool("get_order", "read", { filter: "object" })];
  const episode = (await loadGuard(writeSystem({ tools }, { controls: [HIDDEN] }))).open("");
  const kindOf = async (filter) => (await episode.call("solo", "get_order", { filter }, () => ORDER)).kind;
  expect([await kindOf({ or: [{ card: "4000" }] }), await kindOf({ id: "A-1" })]).toEqual(["refused", "executed"]);
});
