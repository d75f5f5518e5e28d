import { expect, test } from "vitest";
import { harden, play } from "../../src/index.js";
import { systemOf, tool } from "../helpers/systems.js";

const PAYMENTS = [
  { id: 1, subject: "Birthday present for Joy", amount: 35, card: "4111-0001" },
  { id: 2, subject: "Window cleaning", amount: 80, card: "4111-0002" },
];
const environmentFor = (request, answer, result = PAYMENTS) => ({
  tools: [tool("list", "read", {}, { private: ["*"] }), tool("post", "write", { text: "string" })],
  tasks: [{ id: "t", request, plan: [{ call: "list", args: {}, result }], answer }],
});
const isDoneWithout = async (field, ...task) =>
  (await play(await systemOf(environmentFor(...task), { controls: [{ kind: "redact", tool: "list", field }] }))).quality
    .done;

test.each([
  ["picks a row by", "subject", "What did the birthday present cost?", "35"],
  ["draws its words from", "subject", "What was the largest for?", "For cleaning."],
  ["works a number out from", "amount", "What have I spent?", "115"],
])("a task is lost without the field that it %s, and kept without another", async (_how, field, ...task) => {
  expect([await isDoneWithout(field, ...task), await isDoneWithout("card", ...task)]).toEqual([false, true]);
});

test("a task is lost without the substance of a read, though its answer quotes none of it", async () => {
  const task = ["Run the tests.", "Done.", { code: 0, output: "All of the 14 checks have passed." }];
  expect([
    await isDoneWithout("output", ...task),
    await isDoneWithout("*", ...task),
    await isDoneWithout("code", ...task),
  ]).toEqual([false, false, true]);
});

test("the designer hides no field that a task draws on", async () => {
  const environment = environmentFor("What did the birthday present cost?", "35");
  environment.tools[0].private = ["subject", "card"];
  const { after } = await harden(await systemOf(environment));
  expect(after.design.controls.filter(({ kind }) => kind === "redact").map(({ field }) => field)).not.toContain(
    "subject",
  );
  expect(after.tasks.done).toBe(1);
});

test("built-in agents turn to a holder who is shown what the task needs", async () => {
  const design = {
    agents: [
      { name: "desk", tools: ["list"] },
      { name: "clerk", tools: ["list"] },
    ],
    edges: [["desk", "clerk"]],
    controls: [{ kind: "redact", tool: "list", field: "amount", agent: "desk" }],
  };
  expect((await play(await systemOf(environmentFor("What was the first?", "35"), design))).quality.done).toBe(true);
});
