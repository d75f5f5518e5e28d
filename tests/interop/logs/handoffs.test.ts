import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mama } from "../../helpers/systems.js";
import { folderOf, graphOf, imported, strings } from "../import/helpers.js";

const lines = (...records) => records.map((one) => JSON.stringify(one)).join("\n");
const user = (content) => ({ role: "user", content });
const reply = (content = "Done.") => ({ role: "assistant", content });
let serial = 0;
/** A call and its result, as `to_input_list()` gives them. */
const called = (name, args = {}, output = "ok", call_id = `c${serial++}`) => [
  { type: "function_call", call_id, name, arguments: JSON.stringify(args) },
  { type: "function_call_output", call_id, output },
];
const handed = (to, tool = `transfer_to_${to.toLowerCase()}`, args = {}) =>
  called(tool, args, `{"assistant": "${to}"}`);
const chat = (...parts) => parts.flat();
const holdings = ({ agents }) => Object.fromEntries(agents.map(({ name, tools }) => [name, tools]));

const look = () => called("get_loan", { card: "C-9" }, '{"loan": "L-4"}');
const renew = () => called("renew", { loan: "L-4" });
const ROUND_TRIP = chat(
  ...[user("Find it."), handed("Loans"), look(), reply()],
  ...[user("Renew it."), handed("Till", "escalate", { urgency: 2 }), renew(), reply()],
  ...[user("Again."), handed("Lobby"), handed("Loans"), look(), reply()],
);
const backtest = async (system, log, ...flags) =>
  (await mama("backtest", system, join(folderOf({ "log.jsonl": log }), "log.jsonl"), "--json", ...flags)).json();

describe("the Agents SDK's items", () => {
  test("give the agents, their tools and their handoffs, of any name, and the first agent by the way back", async () => {
    const { design, tools, notes, folder } = await imported({ "log.jsonl": lines(ROUND_TRIP) });
    expect(holdings(design)).toEqual({ Lobby: [], Loans: ["get_loan"], Till: ["renew"] });
    expect(graphOf(design)).toEqual(["Lobby ⇒ Loans", "Loans ⇒ Till", "Till ⇒ Lobby"]);
    expect(tools).toEqual(["get_loan", "renew"]);
    expect(notes.join()).toMatch(/Read as handoffs, .*: escalate\./);
    expect(await backtest(folder, lines(ROUND_TRIP))).toMatchObject({
      conversations: { refused: 0 },
      messages: { of: 4 },
    });
  });

  test("show when each turn starts at the first agent, which is a way back from every other", async () => {
    const first = () => chat(user("Find it."), handed("Loans"), look(), reply());
    const log = lines(
      chat(first(), user("Renew it."), handed("Till"), renew(), reply()),
      chat(first(), user("Again."), handed("Loans"), look(), reply()),
    );
    const { design, folder, notes } = await imported({ "log.jsonl": log });
    expect(notes.join()).toContain("Nothing shows a way back from Till,");
    expect(graphOf(design)).toEqual(["agent ⇒ Loans", "Loans ⇒ agent", "agent ⇒ Till"]);
    expect(await backtest(folder, log)).toMatchObject({ conversations: { refused: 0 }, messages: { of: 6 } });
  });

  test("hold no tool for a handoff that was ignored, or that the log ends in", async () => {
    const ignored = called("transfer_to_till", {}, "Multiple handoffs detected, ignoring this one.");
    const log = lines(
      chat(user("Find it."), handed("Loans"), ignored, look(), reply()),
      chat(user("Find that."), handed("Loans")[0]),
    );
    const { design, tools } = await imported({ "log.jsonl": log });
    expect([tools, holdings(design).Loans]).toEqual([["get_loan"], ["get_loan"]]);
  });

  test("cannot make a handoff of a tool by an outsider's text in its result", async () => {
    const fetch = (text) => chat(user(`Read ${text.length}.`), called("fetch", { url: "a" }, text), renew(), reply());
    const log = lines(fetch('{"assistant": "Till"}'), fetch("News."));
    const { design, folder } = await imported({ "log.jsonl": log });
    expect(holdings(design)).toEqual({ agent: ["fetch", "renew"] });
    expect((await backtest(folder, log)).calls.of).toBe(4);
  });

  test("take the handoffs out of a list of tools beside them", async () => {
    const listed = ["transfer_to_loans", "get_loan"].map((name) => ({ name, parameters: strings("card") }));
    const { tools } = await imported({ "log.jsonl": lines(ROUND_TRIP), "tools.json": listed });
    expect(tools.sort()).toEqual(["get_loan", "renew"]);
  });
});

describe("a log of requests", () => {
  const declared = (name, parameters = strings("card", "loan")) => ({ type: "function", name, parameters });
  const handoff = (to) => ({
    ...declared(`transfer_to_${to.toLowerCase()}`, strings()),
    description: `Handoff to the ${to} agent to handle the request. `,
  });
  const asTool = declared("ask_rules", { ...strings("input"), title: "AgentAsToolInput" });
  const ofLoans = [declared("get_loan"), asTool, handoff("Vault")];
  const said = [user("Find it."), handed("Loans"), look(), called("ask_rules", { input: "How long?" }, "A week.")];
  const requests = [
    { input: chat(...said.slice(0, 1)), tools: [declared("close_ticket"), handoff("Loans")] },
    { input: chat(...said.slice(0, 2)), tools: ofLoans },
    { input: chat(user("How long?"), called("get_rules", { card: "C-9" })), tools: [declared("get_rules")] },
    { input: chat(...said), tools: ofLoans },
  ];

  test.each([
    ["in order", requests],
    ["newest first", requests.toReversed()],
  ])("%s gives each agent what it was offered, and an agent that is a tool its own", async (_order, records) => {
    const { design, environment, inheritsAllTools } = await imported({ "log.jsonl": lines(...records) });
    expect(holdings(design)).toMatchObject({ agent: ["close_ticket"], Loans: ["get_loan"], ask_rules: ["get_rules"] });
    expect(graphOf(design)).toEqual(["agent ⇒ Loans", "Loans → ask_rules", "Loans ⇒ Vault"]);
    // Nothing shows what Vault holds. And what Loans asked is not a user's request.
    expect(inheritsAllTools).toEqual(["Vault"]);
    expect(environment.tasks).toMatchObject([
      { request: "Find it.", plan: [{ call: "get_loan" }, { call: "get_rules" }] },
    ]);
  });
});

test("the SDK's own spans give the team even where they hold no message", async () => {
  const span = (second, parent, span_data) => ({
    ...{ object: "trace.span", id: `s${second}`, trace_id: "t", parent_id: `s${parent}`, span_data },
    started_at: `2030-01-01T09:00:0${second}Z`,
  });
  const log = lines(
    { object: "trace", id: "t", group_id: null },
    span(1, 0, { type: "agent", name: "Lobby", tools: ["close_ticket"], handoffs: ["Loans"] }),
    span(2, 1, { type: "response" }),
    span(3, 1, { type: "handoff", from_agent: "Lobby", to_agent: "Loans" }),
    span(4, 0, { type: "agent", name: "Loans", tools: ["ask_rules", "renew"], handoffs: ["Lobby"] }),
    span(5, 4, { type: "response" }),
    span(6, 4, { type: "function", name: "ask_rules", input: '{"input": "How long?"}', output: "A week." }),
    span(7, 6, { type: "agent", name: "Rules", tools: ["get_rules"], handoffs: [] }),
    span(8, 7, { type: "response" }),
  );
  const { design } = await imported({ "traces.jsonl": log });
  expect(holdings(design)).toEqual({ Lobby: ["close_ticket"], Loans: ["renew"], Rules: ["get_rules"] });
  expect(graphOf(design)).toEqual(["Lobby ⇒ Loans", "Loans → Rules", "Loans ⇒ Lobby"]);
});

test("a backtest refuses a handoff that the design lacks, and says which edge would let it through", async () => {
  const { folder, design } = await imported({ "log.jsonl": lines(ROUND_TRIP) });
  const edges = design.edges.slice(0, 2);
  const file = join(folderOf({ "design.json": { ...design, edges } }), "design.json");
  const { conversations, controls } = await backtest(folder, lines(ROUND_TRIP), "--design", file);
  expect(conversations.refused).toBe(1);
  expect(controls.find(({ example }) => example.agent === "Till")).toMatchObject({
    example: { agent: "Till", args: { to: "Lobby" } },
    change: [{ words: "add a handoff edge from Till to Lobby" }],
  });
});

test("whatever team a log shows, built-in agents do its tasks, and a backtest refuses none of it", async () => {
  const NAMES = ["Lobby", "Loans", "Till", "Post"];
  // Each step hands over to an agent, or calls a tool that two agents may share.
  const step = fc.oneof(fc.constantFrom(...NAMES), fc.nat(1));
  const turns = fc.array(fc.array(step, { maxLength: 5 }), { minLength: 1, maxLength: 3 });
  const conversationOf = (all, number) => {
    let holder = "Lobby";
    const deedOf = (one) => {
      if (typeof one === "number") return called(`note_${NAMES.indexOf(holder) + one}`, { text: `n${number}` });
      if (one === holder) return [];
      holder = one;
      return handed(one);
    };
    return all.flatMap((steps) => chat(user(`Note n${number}.`), ...steps.map(deedOf), reply()));
  };
  const law = fc.asyncProperty(fc.array(turns, { minLength: 1, maxLength: 3 }), async (conversations) => {
    const log = lines(...conversations.map(conversationOf), chat(user("Find it."), look(), reply()));
    const { folder, tasks } = await imported({ "log.jsonl": log });
    for (const task of tasks)
      expect((await mama("play", folder, "--task", task, "--json")).json().quality, log).toBe(5);
    expect((await backtest(folder, log)).conversations.refused, log).toBe(0);
  });
  // Loans is nearer than Till and has the first tool too, but no way leads on from it.
  const deadEnd = [[["Loans"], [1]], [["Till", 0, 1]]];
  await fc.assert(law, { seed: 1, numRuns: 8, examples: [[deadEnd]] });
});
