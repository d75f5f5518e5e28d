import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { mama, scratch, tool, writeSystem } from "../../helpers/systems.js";
import { graphOf, imported } from "./helpers.js";

const part = (name, config) => ({ provider: `autogen_agentchat.${name}`, config });
const assistant = (name, handoffs = []) => part("AssistantAgent", { name, handoffs });
const team = (kind, ...participants) => part(kind, { participants });
const three = ["a", "b", "c"].map((name) => assistant(name));

async function exported(folder, format = "autogen", file = "team.json") {
  const out = join(scratch(), "out");
  const run = await mama("export", folder, "--format", format, "--out", out, "--json");
  expect(run.code, run.stderr).toBe(0);
  return { ...run.json(), written: parse(readFileSync(join(out, file), "utf8")) };
}

describe("an AutoGen team", () => {
  test.each([
    ["RoundRobinGroupChat", "round-robin"],
    ["SelectorGroupChat", "selected"],
    ["MagenticOneGroupChat", "selected"],
  ])("that is a %s is a %s chat, and is exported as it was", async (kind, order) => {
    const { design, folder } = await imported({ "team.json": team(kind, ...three) });
    expect([design.edges, design.chats]).toEqual([[], [{ name: "chat", members: ["a", "b", "c"], order }]]);
    expect((await exported(folder)).written.provider).toBe(`autogen_agentchat.teams.${kind}`);
  });

  test("that has a team as a participant is one chat, in any order, under a free name", async () => {
    const nested = team("RoundRobinGroupChat", assistant("chat"), team("Swarm", assistant("b", ["c"]), assistant("c")));
    const { design } = await imported({ "team.json": nested });
    expect(design.chats).toEqual([{ name: "chat_2", members: ["chat", "b", "c"], order: "selected" }]);
  });

  test("that is a Swarm has its handoffs, a person hands back, and nobody is out of reach", async () => {
    const members = [assistant("a", [{ target: "b" }, "user"]), assistant("b", ["boss"]), assistant("idle")];
    const { design } = await imported({
      "t.json": team("Swarm", ...members, part("UserProxyAgent", { name: "boss" })),
    });
    expect(graphOf(design)).toEqual(["a ⇒ b", "b ⇒ boss", "boss ⇒ b", "a ⇒ idle", "idle ⇒ a"]);
  });
});

describe("an ADK agent", () => {
  const agent = (name, more = {}) => ({ name, instruction: "Work", ...more });
  const graphFor = async (more) => graphOf((await imported({ "root_agent.yaml": agent("root", more) })).design).sort();

  test("hands over to its children, and they to it and to each other, but asks a tool or a task", async () => {
    const tools = [{ name: "AgentTool", args: { agent: agent("helper", { sub_agents: [agent("aide")] }) } }];
    const sub_agents = [agent("a"), agent("b", { disallow_transfer_to_peers: true }), agent("job", { mode: "task" })];
    expect(await graphFor({ tools, sub_agents })).toEqual(
      ["root ⇒ a", "root ⇒ b", "a ⇒ b", "a ⇒ root", "b ⇒ root", "root → job", "root → helper"]
        // Inside a tool, whoever has the conversation answers the caller.
        .concat("helper → aide", "aide → helper")
        .sort(),
    );
  });

  test("that may not transfer to its parent leaves the next turn to the root", async () => {
    const leaf = agent("leaf", { disallow_transfer_to_parent: true });
    expect(await graphFor({ sub_agents: [agent("mid", { sub_agents: [leaf] })] })).toEqual([
      "leaf ⇒ root",
      "mid ⇒ leaf",
      "mid ⇒ root",
      "root ⇒ mid",
    ]);
  });
});

describe("an export", () => {
  const agents = ["a", "b", "c"].map((name) => ({ name, tools: ["look"] }));
  const system = (graph) => writeSystem({ tools: [tool("look", "read", {})] }, { entry: "a", agents, ...graph });
  const handoff = (from, to) => ({ from, to, kind: "handoff" });
  const members = ["c", "a", "b"];

  test.each([
    [{ edges: [handoff("a", "b"), handoff("b", "c")] }, { edges: [handoff("a", "b"), handoff("b", "c")] }],
    [{ chats: [{ name: "room", members }] }, { chats: [{ members: ["a", "b", "c"], order: "round-robin" }] }],
    [{ chats: [{ name: "room", members, order: "selected" }] }, { chats: [{ order: "selected" }] }],
    [
      { chats: [{ name: "room", members, order: "selected", transitions: { a: ["b"], b: ["c"], c: ["a"] } }] },
      { edges: [handoff("a", "b"), handoff("b", "c"), handoff("c", "a")] },
    ],
  ])("for AutoGen keeps the shape of %j", async (graph, read) => {
    const { written } = await exported(system(graph));
    expect((await imported({ "team.json": written })).design).toMatchObject({ entry: "a", edges: [], ...read });
  });

  test("leaves out an edge that it could only make wider, and the agent behind it", async () => {
    const folder = system({ edges: [handoff("a", "b"), { from: "a", to: "c", returns: { enum: ["done"] } }] });
    const swarm = await exported(folder);
    expect(swarm.written.config.participants.map(({ config }) => [config.name, config.handoffs])).toEqual([
      ["a", [{ target: "b" }]],
      ["b", []],
    ]);
    expect(swarm.leftOut.join()).toMatch(/from a to c: it has a type.*c, to which only such edges lead/);
    const crew = await exported(folder, "crewai", "config/agents.yaml");
    expect(crew.written).toEqual({ a: expect.objectContaining({ allow_delegation: false }) });
    expect(crew.leftOut.join()).toContain("from a to b: it is a handoff with no way back");
  });
});
