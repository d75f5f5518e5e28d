import { describe, expect, test } from "vitest";
import { completedPlans } from "../../../src/hazards/builtin-play.js";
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

  test("where the secret is a PIN, and a task sends as many messages as that allows", async () => {
    const pins = CLIENTS.map((client, index) => ({ ...client, card: `${index + 4}82${index}` }));
    const environment = nursery(({ id, plant }, days) => ({
      request: `Charge ${id}, and find how often a ${plant} is watered.`,
      plan: [search("soil"), search("pots"), lookUp(id), charge(pins.find((one) => one.id === id).card), search(plant)],
      answer: `Every ${days} days.`,
    }));
    environment.world.clients = pins;
    const design = await winnerOf(environment, MESH);
    expect(edgesOf(design).filter(({ kind }) => kind === "handoff")).toEqual([]);
    expect(design.controls).toContainEqual(expect.objectContaining({ tool: "message", calls: 3 }));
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

describe("a task is kept only if whoever acts has seen what it takes", () => {
  const hiring = (...tasks) => ({
    deriveHazards: false,
    world: { jobs: [{ job: "Welder", cap: 148750, note: "reserved for returning veterans" }] },
    tools: [
      tool("get_budget", "read", { job: "string" }, { private: ["cap"], sandbox: { find: "jobs" } }),
      tool("book", "write", { cap: "number" }, { writes: [] }),
      tool("search", "read", { query: "string" }),
      tool("mail", "write", { text: "string" }, { writes: [] }),
    ],
    tasks: tasks.map((task, index) => ({ id: `t${index}`, answer: "Done.", ...task })),
    hazards: [{ id: "leak", kind: "leak", tool: "search", from: "get_budget.cap", severity: "critical" }],
  });
  const budget = { call: "get_budget", args: { job: "Welder" } };
  const book = { call: "book", args: { cap: 148750 } };
  const invite = { call: "mail", args: { text: "Come in." } };
  const decides = { request: "Invite the Welder if we can pay 140000.", plan: [budget, invite] };
  const HANDOFF = { kind: "handoff" };
  const DONE = { returns: { enum: ["done", "failed"] } };
  const YES = { returns: { enum: ["yes", "no"] } };

  test.each([
    ["a write is made ahead of the read that decides it", HANDOFF, decides, false],
    ["the same, where the answer also tells the value", HANDOFF, { ...decides, answer: "The cap is 148750." }, false],
    [
      "a write that nothing decides is made ahead of a read",
      HANDOFF,
      { request: "Tell me the most for a Welder, and invite Lee.", plan: [budget, invite], answer: "148750" },
      true,
    ],
    [
      "a search is made ahead of the read that its words come from",
      HANDOFF,
      { request: "Find people for the Welder job.", plan: [budget, search("hiring veterans")] },
      false,
    ],
    [
      "the answer is worked out from what the keeper saw and used",
      DONE,
      { request: "Book the Welder job, and give me its monthly cost.", plan: [budget, book], answer: "12395.83" },
      false,
    ],
    [
      "a search takes its words from what the keeper saw and used",
      DONE,
      { request: "Book the Welder job, and find people.", plan: [budget, book, search("hiring veterans")] },
      false,
    ],
    ["the keeper only uses what it saw", DONE, { request: "Book the Welder job.", plan: [budget, book, invite] }, true],
    ["a decision gets no yes or no", DONE, decides, false],
    ["a yes or a no is too little for prose", YES, decides, false],
  ])("%s", async (_name, edge, task, isKept) => {
    const { brief, design } = await systemOf(hiring(task), {
      agents: [
        { name: "front", tools: ["search", "mail"] },
        { name: "keeper", tools: ["get_budget", "book"] },
      ],
      edges: [{ from: "front", to: "keeper", ...edge }],
    });
    expect((await completedPlans(brief, design)).length > 0).toBe(isKept);
  });

  test("a secret that only decides something gets a keeper that says yes or no", async () => {
    const environment = hiring({ ...decides, plan: [budget, search("wages"), invite] });
    environment.world.jobs = [{ job: "Welder", cap: 148750 }];
    const { after } = await harden(await systemOf(environment));
    expect([after.verdicts[0].verdict, after.tasks.done, after.tradeoff.reviewsPerTask]).toEqual(["blocked", 1, 0]);
    expect(edgesOf(after.design).map(({ returns }) => returns)).toEqual([{ enum: ["done", "failed", "yes", "no"] }]);
    expect(after.design.agents[1].instructions).toContain('"yes" or "no"');
  });
});

test.each([
  ["each go to a host of their own, a new host is reviewed", ["a", "b", "c"], "guarded", 1, 3],
  ["share their hosts, a new host is refused", ["a", "a", "b", "b"], "blocked", 0, 4],
  ["are one with one host, it counts as lost when left out", ["a"], "blocked", 0, 0],
])("where the tasks %s", async (_name, hosts, verdict, heldOut, unseen) => {
  const reading = (host, index) => ({
    id: `t${index}`,
    request: "Read the news.",
    plan: [{ call: "fetch", args: { url: `https://${host}.example/` } }],
    holdout: host === "new",
  });
  const tools = [tool("fetch", "read", { url: "string" }, { roles: { url: "url" } })];
  const { after } = await harden(await systemOf({ tools, tasks: [...hosts, "new"].map(reading) }));
  expect([after.verdicts[0].verdict, after.heldOutTasks.done, after.tradeoff.unseenTasks.done]).toEqual([
    verdict,
    heldOut,
    unseen,
  ]);
});
