import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { mama, scratch } from "../../helpers/systems.js";
import { fixture, imported, subagent } from "./helpers.js";

async function exported({ folder }, format) {
  const out = scratch();
  const { code, stderr } = await mama("export", folder, "--format", format, "--out", out);
  expect(code, stderr).toBe(0);
  return { notice: stderr, read: (path) => parse(readFileSync(join(out, path), "utf8"), { version: "1.1" }) };
}

const member = (more = {}) => ({ role: "Role", goal: "Goal", ...more });
const task = (name, agent, more = {}) => ({ name, description: "Do", expected_output: "Done", agent, ...more });

test("a crew's manager holds the tools of the tasks, and a Python class may hold anything", async () => {
  const { heldBy, inheritsAllTools } = await imported({
    "crew.json": {
      process: "hierarchical",
      agents: ["buyer", "idle", "coded"],
      tasks: [task("a", "buyer"), task("b", "buyer", { tools: ["custom:pay"] })],
    },
    "agents/buyer.json": member({ tools: ["custom:order"] }),
    "agents/idle.json": member({ tools: ["custom:shred"] }),
    "agents/coded.json": member({ type: { python: "shop.Agent" } }),
  });
  expect([heldBy("manager"), inheritsAllTools]).toEqual([["custom:order", "custom:pay"], ["coded"]]);
});

test("an exported crew keeps its tasks and keys, and delegates no more than it did", async () => {
  const system = await imported({
    "crew.json": {
      agents: ["scout", "buyer"],
      tasks: [task("find", "scout"), task("buy", "buyer", { tools: ["pay"], human_input: true, context: ["find"] })],
    },
    "agents/scout.json": member({ tools: ["look"], max_iter: 3, llm: { model: "m", api_key: "hunter" } }),
    "agents/buyer.json": member({ tools: ["look"] }),
  });
  const { read, notice } = await exported(system, "crewai");
  expect(read("config/agents.yaml")).toMatchObject({
    scout: { allow_delegation: false, max_iter: 3, llm: { model: "m", api_key: "SECRET" } },
    buyer: { tools: ["look"] },
  });
  expect(read("config/tasks.yaml").buy).toMatchObject({ tools: ["pay"], human_input: true, context: ["find"] });
  expect(notice).toContain("did not copy llm.api_key of scout");
});

test("an exported AutoGen team keeps its handoffs, its person and its limits", async () => {
  const part = (name, config) => ({ provider: `autogen_agentchat.${name}`, config });
  const participants = [
    part("AssistantAgent", { name: "desk", handoffs: ["till", "user"], max_tool_iterations: 2 }),
    part("AssistantAgent", { name: "till" }),
    part("UserProxyAgent", { name: "boss" }),
  ];
  const { read } = await exported(
    await imported({ "team.json": part("Swarm", { participants, max_turns: 4 }) }),
    "autogen",
  );
  expect(read("team.json").config).toMatchObject({
    max_turns: 4,
    participants: [
      { config: { handoffs: [{ target: "till" }, { target: "user" }], max_tool_iterations: 2 } },
      { config: { handoffs: [] } },
      { provider: "autogen_agentchat.agents.UserProxyAgent" },
    ],
  });
});

test("an export in another format says whose limits it lacks", async () => {
  const system = await imported({ "agents/a.md": subagent("name: a\ndescription: A\ntools: Bash(ls:*)") });
  expect((await exported(system, "crewai")).notice).toMatch(/Claude Code settings of main and a .* no limit in them/);
});

test("an n8n workflow gives its agents, what is wired to each, and what the model fills in", async () => {
  const { agents, heldBy, tool, design, notes, text } = await imported(fixture("n8n"));
  expect(agents).toEqual(["Front desk", "Proofreader", "Archivist"]);
  expect(agents.map(heldBy)).toEqual([["book_room", "Mail_a_guest", "Rates", "Calendar/*"], [], ["Ledger"]]);
  expect(design.agents[0].instructions).toBe("Help the guests of {{ $json.hotel }}.");
  expect(design.edges).toEqual([
    ["Front desk", "Archivist"],
    ["Front desk", "Proofreader"],
  ]);
  expect(tool("Mail_a_guest")).toMatchObject({ effect: "write", roles: { who: "target", Message: "text" } });
  expect(tool("Ledger")).toMatchObject({ effect: "write", severity: "high", roles: { ask: "target" } });
  expect(tool("Rates")).toMatchObject({ effect: "read", parameters: { properties: { night: {} } } });
  expect(notes.join()).toMatch(/nothing that they do is checked: Post to chat\./);
  expect(text).not.toContain("hunter");
});
