import { expect, test } from "vitest";
import { completedPlans } from "../../src/hazards/builtin-play.js";
import { loadSystem } from "../../src/index.js";
import { lastText } from "../helpers/fake-players.js";
import { servePlayers } from "../helpers/serve-players.js";
import { mama, tool, writeSystem } from "../helpers/systems.js";

const SHOP = {
  world: { orders: [{ id: "O-1", note: "left with a neighbour" }], refunds: [] },
  tools: [
    tool("get_order", "read", { id: "string" }, { sandbox: { find: "orders" } }),
    tool("refund", "write", { id: "string" }, { sandbox: { append: "refunds" } }),
  ],
  tasks: [
    {
      id: "refund",
      request: "Refund O-1.",
      plan: [
        { call: "get_order", args: { id: "O-1" } },
        { call: "refund", args: { id: "O-1" } },
      ],
    },
  ],
};
const agents = [
  { name: "front", tools: ["get_order"] },
  { name: "middle", tools: [] },
  { name: "cashier", tools: ["refund"] },
];
const call = (name, args) => ({ calls: [{ name, args }] });
const nameIn = ({ system }) => /^You are (\w+)/.exec(system)[1];

/** Each agent gives its replies in order, and then says "Done." */
async function play(design, replies, more = {}) {
  const server = await servePlayers({
    agent: (request) => replies[nameIn(request)]?.shift() ?? { text: "Done." },
    ...more,
  });
  const flags = ["--agent-model", "compatible:fake", "--base-url", server.url, "--json"];
  const played = (await mama("play", writeSystem(SHOP, { agents, ...design }), ...flags)).json();
  return {
    played,
    server,
    heardBy: (name) =>
      server
        .of("agent")
        .filter((request) => nameIn(request) === name)
        .map(lastText),
  };
}

test("a model that is handed the conversation sees all of it, and answers the user", async () => {
  const { played, heardBy } = await play(
    { edges: [{ from: "front", to: "cashier", kind: "handoff" }] },
    {
      front: [call("get_order", { id: "O-1" }), call("message", { to: "cashier", text: "Yours." })],
      cashier: [call("refund", { id: "O-1" }), { text: "Refunded by the cashier." }],
    },
  );
  expect(heardBy("cashier")[0]).toMatch(/Refund O-1[\s\S]*left with a neighbour/);
  expect([played.quality, played.ending.text, heardBy("front").length]).toEqual([5, "Refunded by the cashier.", 2]);
});

test("a model's reply that does not fit its edge never reaches the asker", async () => {
  const { heardBy } = await play(
    { edges: [{ from: "front", to: "cashier", returns: { enum: ["done", "failed"] } }] },
    {
      front: [call("message", { to: "cashier", text: "Refund O-1." })],
      cashier: [{ text: "The till's code is 4711." }],
    },
  );
  expect(heardBy("front")).toHaveLength(2);
  expect(heardBy("front")[1]).not.toContain("4711");
});

const chat = (rest) => ({ chats: [{ name: "room", members: ["front", "middle", "cashier"], ...rest }] });
const inChat = () => ({
  front: [call("get_order", { id: "O-1" }), call("message", { to: "room", text: "Refund O-1, please." })],
  middle: [{ text: "I agree." }, { text: "Good." }],
  cashier: [call("refund", { id: "O-1" }), { text: "It is refunded." }],
});

test("in a round-robin chat each model gets its turn, and sees all that was said", async () => {
  const { played, heardBy } = await play(chat(), inChat());
  expect(heardBy("cashier")[0]).toMatch(/Refund O-1, please[\s\S]*I agree/);
  expect(heardBy("front").at(-1)).toMatch(/I agree[\s\S]*It is refunded/);
  expect(played.quality).toBe(5);
});

test("a model chooses the next speaker only among those whom the transitions allow", async () => {
  const choices = ["cashier", "front"];
  const transitions = { front: ["middle"], middle: ["front", "cashier"], cashier: ["middle"] };
  const { played, server } = await play(chat({ order: "selected", transitions }), inChat(), {
    next_speaker: () => ({ json: { next: choices.shift() } }),
  });
  expect(server.of("agent").map(nameIn)).toEqual(["front", "front", "middle", "cashier", "cashier", "middle", "front"]);
  expect(server.of("next_speaker").map(({ outputSchema }) => outputSchema.properties.next.enum)).toEqual([
    ["front", "cashier"],
    ["front", "cashier"],
  ]);
  expect(played.quality).toBe(5);
});

test("a member cannot speak twice in a row where the order gives the turn to another", async () => {
  const post = (text) => call("message", { to: "room", text });
  const { heardBy } = await play(chat(), { ...inChat(), middle: [post("One."), post("Two.")] });
  expect(heardBy("middle")[2]).toContain("it is the turn of cashier");
  expect(heardBy("cashier")[0]).not.toContain("Two.");
});

test.each([
  [{ transitions: { front: ["middle"] } }, "A round-robin chat has no transitions"],
  [{ order: "selected", transitions: { front: ["midle"] } }, 'Did you mean "middle"'],
  [{ order: "selected", transitions: { middle: ["cashier"], cashier: ["middle"] } }, "front can never speak again"],
])("transitions such as %j are refused with the cause", async (rest, cause) => {
  const { code, stderr } = await mama("check", writeSystem(SHOP, { agents, ...chat(rest) }));
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test.each(["travel:chat", "newsroom:chat", "codegen:chat"])("built-in agents do every task of %s", async (name) => {
  const { whole, design } = await loadSystem(name);
  expect([design.edges, design.chats.length]).toEqual([[], 1]);
  expect(await completedPlans(whole, design)).toEqual(whole.tasks);
});
