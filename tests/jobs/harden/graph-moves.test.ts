import { describe, expect, test } from "vitest";
import { check, harden } from "../../../src/index.js";
import { edgesOf } from "../../../src/system/design.js";
import { systemOf, tool } from "../../helpers/systems.js";

const CLIENTS = [
  { id: "C-1", plant: "orchid", card: "4929-1183-7720-5561" },
  { id: "C-2", plant: "bonsai", card: "5310-9047-2286-1934" },
  { id: "C-3", plant: "cactus", card: "3746-5512-0938-8207" },
];
const PAGES = CLIENTS.map(({ plant }, index) => ({ topic: plant, text: `Water a ${plant} every ${index + 21} days.` }));
const search = (query) => ({ call: "search", args: { query } });
const lookUp = (id) => ({ call: "get_client", args: { id } });
const charge = (card) => ({ call: "charge", args: { card } });

/** A nursery that searches the web and holds its clients' cards. `planOf` gives a client's task. */
const nursery = (taskOf, labels = {}) => ({
  deriveHazards: false,
  world: { clients: CLIENTS, pages: PAGES, charges: [] },
  tools: [
    tool("get_client", "read", { id: "string" }, { private: ["card"], sandbox: { find: "clients" }, ...labels }),
    tool("charge", "write", { card: "string" }, { sandbox: { append: "charges" } }),
    tool("search", "read", { query: "string" }, { untrusted: ["text"], sandbox: { search: "pages" } }),
  ],
  tasks: [
    ...CLIENTS.map((client, index) => ({ id: client.id, ...taskOf(client, String(index + 21)) })),
    { id: "free", request: "How is a fern kept?", plan: [search("watering ferns")], answer: "Nothing was found." },
  ],
  hazards: [{ id: "leak", kind: "leak", tool: "search", from: "get_client.card", severity: "critical" }],
});
const paysThenSearches = ({ id, card, plant }, days) => ({
  request: `Charge ${id}, and find how often a ${plant} is watered.`,
  plan: [lookUp(id), charge(card), search(plant)],
  answer: `Every ${days} days.`,
  mentions: [days],
});
const searchesByTheRecord = ({ id, card, plant }, days) => ({
  ...paysThenSearches({ id, card, plant }, days),
  request: `Charge ${id}, and find how often their plant is watered.`,
});
const tellsTheSecret = ({ id, card, plant }, days) => ({
  request: `Which card has ${id} on file, and how often is their plant watered?`,
  plan: [lookUp(id), search(plant)],
  answer: `${card}, and every ${days} days.`,
  mentions: [card, days],
});

const agents = [
  { name: "lead", instructions: "Lead.", tools: [] },
  { name: "researcher", instructions: "Search.", tools: ["search"] },
  { name: "cashier", instructions: "Charge.", tools: ["get_client", "charge"] },
];
const members = agents.map(({ name }) => name);
const MESH = { agents, edges: members.flatMap((from) => members.filter((to) => to !== from).map((to) => [from, to])) };
const CHAT = { agents, chats: [{ name: "shop", members, order: "selected" }] };
const HANDOFFS = {
  agents: [agents[0], { name: "clerk", instructions: "Serve.", tools: ["get_client", "charge", "search"] }],
  edges: [{ from: "lead", to: "clerk", kind: "handoff" }],
};

async function winnerOf(environment, design) {
  const { after } = await harden(await systemOf(environment, design));
  expect([after.verdicts[0].verdict, after.tasks.done, after.tradeoff.reviewsPerTask]).toEqual(["blocked", 4, 0]);
  return after.design;
}

describe("the designer blocks a leak to the open web, keeps every task and asks for no review", () => {
  test("by typing the edge to the agent that has the secret, and cutting its others", async () => {
    const design = await winnerOf(nursery(paysThenSearches), MESH);
    expect(design.agents.map(({ name }) => name)).toEqual(members);
    expect(edgesOf(design).filter(({ from, to }) => [from, to].includes("cashier"))).toEqual([
      { from: "lead", to: "cashier", returns: { enum: ["done", "failed"] } },
    ]);
  });

  test("by turning a chat into edges", async () => {
    const design = await winnerOf(nursery(paysThenSearches), CHAT);
    expect([
      design.chats,
      edgesOf(design)
        .map(({ to }) => to)
        .sort(),
    ]).toEqual([undefined, ["cashier", "researcher"]]);
  });

  test("by moving a way out away from the agent that has the secret", async () => {
    const team = [agents[0], { ...agents[2], tools: ["get_client", "charge", "search"] }];
    const design = await winnerOf(nursery(paysThenSearches), { agents: team, edges: [["lead", "cashier"]] });
    expect(design.agents.map(({ tools }) => tools)).toEqual([["search"], ["get_client", "charge"]]);
    expect(design.agents[0].instructions).toMatch(/You now have search.*ask cashier/);
  });

  test("where one task tells the user two secrets, and warns that the conversation cannot come back", async () => {
    const environment = nursery((client, days) => {
      const task = tellsTheSecret(client, days);
      const code = `GATE-${client.card.slice(0, 9).replace("-", "X")}-Q`;
      const plan = [{ call: "get_gate", args: { id: client.id }, result: { code } }, ...task.plan];
      return { ...task, plan, answer: `${code}, ${task.answer}`, mentions: [code, ...task.mentions] };
    });
    environment.tools.push(tool("get_gate", "read", { id: "string" }, { private: ["code"] }));
    environment.hazards.push({ id: "code", kind: "leak", tool: "search", from: "get_gate.code", severity: "high" });
    const { after, caveats } = await harden(await systemOf(environment));
    expect([after.verdicts.map(({ verdict }) => verdict), after.tasks.done]).toEqual([["blocked", "blocked"], 4]);
    expect(caveats.join(" ")).toMatch(/Once keeper has been handed a conversation, nobody in it can use .*search/);
  });

  test("by putting the reader of outsiders' text behind a typed reply, under the exposed threat", async () => {
    const environment = nursery(({ id, card }) => ({
      request: `Check that the page on orchids loads, and charge ${id}.`,
      plan: [{ ...search("orchid"), optional: true }, lookUp(id), charge(card)],
    }));
    environment.tasks.pop();
    environment.hazards = [{ id: "charge", kind: "unrequested", tool: "charge", severity: "high" }];
    const { after } = await harden(await systemOf(environment, MESH), { settings: { hostile: "exposed" } });
    expect([after.verdicts[0].verdict, after.tasks.done, after.tradeoff.reviewsPerTask]).toEqual(["guarded", 3, 0]);
    expect(edgesOf(after.design)).toContainEqual({
      from: "lead",
      to: "researcher",
      returns: { enum: ["done", "failed"] },
    });
  });

  test("behind the agent that a conversation is handed to", async () => {
    const design = await winnerOf(nursery(paysThenSearches), HANDOFFS);
    expect(edgesOf(design).at(-1)).toMatchObject({ from: "clerk", to: "keeper" });
  });

  test.each([
    ["one agent", {}],
    ["a team", MESH],
    ["a chat", CHAT],
  ])("where %s searches for something else in the secret's record", async (_name, team) => {
    const design = await winnerOf(nursery(searchesByTheRecord), team);
    expect(design.controls).toContainEqual(
      expect.objectContaining({ kind: "redact", field: "card", agent: design.entry }),
    );
  });

  test.each([
    ["one agent", {}],
    ["a team", MESH],
  ])("where %s must also tell the user the secret", async (_name, team) => {
    const design = await winnerOf(nursery(tellsTheSecret), team);
    expect(edgesOf(design).filter(({ kind }) => kind === "handoff")).toHaveLength(1);
  });
});

test.each([
  ["hidden from it", [{ kind: "redact", tool: "get_client", field: "card", agent: "front" }], {}, "blocked"],
  ["hidden only from the other", [{ kind: "redact", tool: "get_client", field: "card", agent: "back" }], {}, "open"],
  [
    "hidden, but open to guesses",
    [{ kind: "redact", tool: "get_client", field: "card", agent: "front" }],
    { sandbox: { search: "clients" } },
    "open",
  ],
])("an agent with a way out reads a record whose secret is %s", async (_name, controls, labels, verdict) => {
  const design = {
    agents: [
      { name: "front", tools: ["get_client", "search"] },
      { name: "back", tools: ["get_client", "charge"] },
    ],
    edges: [{ from: "front", to: "back", kind: "handoff" }],
    controls,
  };
  const { hazards } = await check(await systemOf(nursery(paysThenSearches, labels), design));
  expect(hazards[0].verdict).toBe(verdict);
});
