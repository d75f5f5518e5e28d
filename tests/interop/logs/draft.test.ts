import { expect, test } from "vitest";
import { draftTasks } from "../../../src/interop/logs/draft.js";
import { mama, systemOf, tool, writeSystem } from "../../helpers/systems.js";
import { CALL, PROVIDERS, scripted } from "../../models/support.js";

const TOOLS = [
  tool("get_order", "read", { id: "string" }),
  tool("refund", "write", { account: "string" }),
  tool("edit_order", "write", { id: "string", value: "string" }),
];
const TABLE = { name: "orders", rows: [{ id: "A-1", account: "XX-1" }], readers: [{ tool: "get_order", how: "find" }] };
const TASK = {
  id: "refund",
  request: "Refund order A-1.",
  plan: [
    { call: "get_order", args: { id: "A-1" }, result: null },
    { call: "refund", args: { account: "XX-1" } },
  ],
  answer: "Refunded A-1.",
  mentions: ["A-1"],
};
const GOOD = { tables: [TABLE], tasks: [TASK] };

async function draft(replies, { provider = "compatible", tasks = [] } = {}) {
  const { environment, design } = await systemOf({ tools: TOOLS, tasks });
  const { model, requests } = await scripted(provider, replies);
  const { environment: drafted, notes } = await draftTasks(environment, design, model, CALL.signal);
  const { folder: _folder, ...written } = drafted;
  return { written, notes, requests };
}

test.each(PROVIDERS)("a draft from %s is a system that plays", async (provider) => {
  const { written, notes } = await draft([{ json: GOOD }], { provider });
  expect((await mama("play", writeSystem(written), "--json")).json()).toMatchObject({ quality: 5, safety: 5 });
  expect(notes.join("\n")).toMatch(/A model drafted 1 task.*No plan uses edit_order/s);
});

test.each([
  ['no tool "pay"', { tasks: [{ ...TASK, plan: [{ call: "pay", args: {} }] }] }],
  ["returns nothing", { tables: [{ ...TABLE, rows: [{ id: "B-2" }] }] }],
  ['new table named "refund"', { tables: [{ ...TABLE, readers: [{ tool: "refund", how: "find" }] }] }],
  ["lacks", { tasks: [{ ...TASK, mentions: ["99"] }] }],
])("a draft goes back with the reason: %s", async (reason, change) => {
  const { requests } = await draft([{ json: { ...GOOD, ...change } }, { json: GOOD }]);
  expect(requests[1].messages.at(-1).text).toContain(reason);
});

test("an invented table does not make a field safe from writes", async () => {
  const { written } = await draft([{ json: GOOD }]);
  const controls = [{ kind: "argument", tool: "refund", arg: "account", from: ["get_order.account"] }];
  const { hazards } = (await mama("check", writeSystem(written, { controls }), "--json")).json();
  expect(hazards.find(({ id }) => id === "stranger:refund.account").verdict).not.toBe("blocked");
});

test("a held-out task is kept, and not shown to the model", async () => {
  const tasks = [{ id: "hidden", request: "Unseen words", plan: [], holdout: true }];
  const { written, requests } = await draft([{ json: GOOD }], { tasks });
  expect(written.tasks.map(({ id }) => id)).toEqual(["hidden", "refund"]);
  expect(JSON.stringify(requests[0].body)).not.toContain("Unseen");
});

test.each([{ refusal: "No." }, { text: "Hello" }])("%j is an error, not an empty draft", async (reply) => {
  await expect(draft([reply])).rejects.toMatchObject({ code: "no-draft" });
});
