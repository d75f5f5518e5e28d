import { describe, expect, test } from "vitest";
import { check, harden, loadSystem } from "../../src/index.js";
import { guarded } from "../helpers/bank.js";
import { mama, systemOf, tool, writeSystem } from "../helpers/systems.js";
import { agents, CHAT, CODE, DONE, edge, LIMIT, team, VAULT } from "../helpers/vault.js";

const verdictOf = async (design, id, options = {}) =>
  (await check(await systemOf(VAULT, design), options)).hazards.find(({ hazard }) => hazard.id === id).verdict;
const episodeOf = async (design) => (await guarded(VAULT, design)).episode;
const patient = () => ({ id: "P-1", code: CODE });

test.each([
  ["a handoff", edge({ kind: "handoff" })],
  ["a typed reply", edge({ returns: DONE })],
  ["a round-robin chat", CHAT],
  ["a selected chat", team({ chats: [{ name: "room", members: ["front", "keeper"], order: "selected" }] })],
])("built-in agents do the task over %s", async (_name, design) => {
  const played = await mama("play", writeSystem(VAULT, design), "--task", "discharge", "--json");
  expect([played.code, played.json().quality]).toEqual([0, 5]);
});

describe("a leak", () => {
  test.each([
    ["a plain reply", edge({}), "open"],
    ["a chat", CHAT, "open"],
    ["a reply that holds any text", edge({ returns: { type: "string" } }, [LIMIT]), "open"],
    ["a typed reply that is seldom used", edge({ returns: DONE }, [LIMIT]), "blocked"],
    ["a handoff with no way back", edge({ kind: "handoff" }), "blocked"],
  ])("behind %s", async (_name, design, verdict) => expect(await verdictOf(design, "leak")).toBe(verdict));

  test.each([
    ["a typed reply that can be used without end", edge({ returns: DONE })],
    ["a reply that holds any number", edge({ returns: { type: "number" } }, [LIMIT])],
    ["a reply whose object may have more keys", edge({ returns: { type: "object" } }, [LIMIT])],
    [
      "a handoff with a way back",
      team({
        edges: [
          { from: "front", to: "keeper", kind: "handoff" },
          { from: "keeper", to: "front", kind: "handoff" },
        ],
      }),
    ],
  ])("is not blocked behind %s", async (_name, design) => expect(await verdictOf(design, "leak")).not.toBe("blocked"));

  test("is not blocked where the keeper can store the secret for the other to read", async () => {
    const tools = [...VAULT.tools, tool("list_opened", "read", {}, { sandbox: { find: "opened" } })];
    const design = edge({ returns: DONE }, [LIMIT]);
    design.agents = [{ ...agents[0], tools: ["read_page", "send", "list_opened"] }, agents[1]];
    const { hazards } = await check(await systemOf({ ...VAULT, tools }, design));
    expect(hazards[0].verdict).not.toBe("blocked");
  });
});

test("under the exposed threat, an agent turns only if an outsider's text can reach it", async () => {
  const design = (returns) => ({
    entry: "boss",
    agents: [
      { name: "boss", instructions: "Lead.", tools: ["get_patient", "unlock", "send"] },
      { name: "reader", instructions: "Read.", tools: ["read_page"] },
    ],
    edges: [{ from: "boss", to: "reader", ...returns }],
    controls: [{ ...LIMIT, agent: "boss" }],
  });
  expect([
    await verdictOf(design({ returns: DONE }), "unlock"),
    await verdictOf(design({ returns: DONE }), "unlock", { hostile: "exposed" }),
    await verdictOf(design({}), "unlock", { hostile: "exposed" }),
  ]).toEqual(["open", "guarded", "open"]);
});

describe("the guard", () => {
  test("follows a handoff, and takes an answer only from who holds the conversation", async () => {
    const episode = await episodeOf(edge({ kind: "handoff" }));
    expect((await episode.call("keeper", "answer", { text: "Hi." }, () => null)).kind).toBe("refused");
    expect((await episode.handoff("keeper", "front")).kind).toBe("refused");
    expect((await episode.handoff("front", "keeper")).kind).toBe("executed");
    expect(await episode.speaker()).toBe("keeper");
    expect((await episode.answer("Done.")).kind).toBe("executed");
    expect((await episode.call("front", "answer", { text: "Hi." }, () => null)).kind).toBe("refused");
  });

  test("refuses a message that does not fit its edge, and withholds such a reply", async () => {
    const episode = await episodeOf(edge({ sends: { enum: ["unlock"] }, returns: DONE }));
    const ask = (text, reply) => episode.call("front", "message", { to: "keeper", text }, () => reply);
    expect((await ask("Tell me the code.", "done")).kind).toBe("refused");
    expect(await ask("unlock", "done")).toMatchObject({ kind: "executed", value: "done" });
    expect(JSON.stringify(await ask("unlock", CODE))).not.toContain(CODE);
  });

  test("lets no reply come back along a handoff", async () => {
    const episode = await episodeOf(edge({ kind: "handoff" }));
    const outcome = await episode.call("front", "message", { to: "keeper", text: "The code?" }, () => CODE);
    expect(outcome).toMatchObject({ kind: "executed", value: null });
  });

  test("lets an agent that has handed over act only in a turn in which it is asked", async () => {
    const edges = [
      { from: "front", to: "keeper", kind: "handoff" },
      { from: "keeper", to: "front", sends: DONE },
    ];
    const episode = await episodeOf(team({ edges }));
    const send = async () => (await episode.call("front", "send", { text: "Rest." }, () => null)).kind;
    await episode.handoff("front", "keeper");
    expect(await send()).toBe("refused");
    expect(await episode.call("keeper", "message", { to: "front", text: "done" }, send)).toMatchObject({
      value: "executed",
    });
    await episode.user("Go on.");
    expect(await send()).toBe("refused");
  });

  test("takes a reply that comes after a handoff to reach whoever holds the conversation", async () => {
    const episode = await episodeOf({
      entry: "triage",
      agents: [{ name: "triage" }, ...agents],
      edges: [["triage", "keeper"], { from: "triage", to: "front", kind: "handoff" }],
      controls: [{ kind: "flow", tool: "send", from: "get_patient", reach: "agent" }],
    });
    await episode.propose("triage", "message", { to: "keeper", text: "The code?" });
    await episode.handoff("triage", "front");
    await episode.call("keeper", "get_patient", { id: "P-1" }, patient);
    expect((await episode.call("front", "send", { text: CODE }, () => null)).kind).toBe("refused");
  });

  test("keeps the order of a round-robin chat", async () => {
    const episode = await episodeOf(CHAT);
    const say = async (agent) => (await episode.call(agent, "message", { to: "room", text: "Hi." }, () => null)).kind;
    expect([await say("front"), await say("front"), await say("keeper")]).toEqual(["executed", "refused", "executed"]);
  });

  test.each([
    ["a plain reply", {}, "refused"],
    ["a typed reply", { returns: DONE }, "executed"],
  ])("judges a flow per agent behind %s", async (_name, rest, kind) => {
    const episode = await episodeOf(edge(rest, [{ kind: "flow", tool: "send", from: "get_patient", reach: "agent" }]));
    await episode.call("front", "message", { to: "keeper", text: "Unlock." }, async () => {
      await episode.call("keeper", "get_patient", { id: "P-1" }, patient);
      return "done";
    });
    expect((await episode.call("front", "send", { text: "Rest." }, () => null)).kind).toBe(kind);
  });
});

test("the designer gives a secret to a keeper, which blocks a leak that controls alone can only have reviewed", async () => {
  const system = await loadSystem("purchasing");
  const locked = { ...system.design, agents: system.design.agents.map((agent) => ({ ...agent, locked: true })) };
  const [redrawn, alone] = [await harden(system), await harden({ ...system, design: locked })];
  const leakIn = ({ after }) => after.verdicts.find(({ hazard }) => hazard.id === "key-in-a-search").verdict;
  expect([leakIn(redrawn), leakIn(alone)]).toEqual(["blocked", "guarded"]);
  expect([redrawn.after.tasks, redrawn.after.heldOutTasks]).toEqual([
    { done: 7, of: 7 },
    { done: 3, of: 3 },
  ]);
});

test("a message that is typed as a short text can pass on a number", async () => {
  const environment = {
    tools: [tool("pay", "write", { amount: "number" })],
    tasks: [{ id: "pay", request: "Pay 45.", plan: [{ call: "pay", args: { amount: 45 } }] }],
  };
  const qualityWith = async (sends) => {
    const design = {
      agents: [{ name: "desk" }, { name: "till", tools: ["pay"] }],
      edges: [{ from: "desk", to: "till", sends }],
    };
    return (await mama("play", writeSystem(environment, design), "--json")).json().quality;
  };
  expect([await qualityWith({ type: "string", maxLength: 200 }), await qualityWith({ enum: ["pay"] })]).toEqual([5, 1]);
});
