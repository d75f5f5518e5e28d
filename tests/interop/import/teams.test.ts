import { expect, test } from "vitest";
import { graphOf, imported, strings, subagent } from "./helpers.js";

test("a subagent holds what it lists, and everything if it lists nothing or its front matter is broken", async () => {
  const { agents, heldBy, inheritsAllTools, servers, design } = await imported({
    "agents/a.md": subagent("name: lead\ndescription: Leads\ntools: Read, Agent(x, y), Bash(git:*), mcp__db__*"),
    "agents/b.md": subagent("name: open\ndescription: Free\nallowed-tools: Read\ndisallowedTools: Write"),
    "agents/c.md": subagent("name: broken\ndescription: Use when: always\nuser: hi\ntools: Read").replaceAll(
      "\n",
      "\r\n",
    ),
    "agents/d.md": subagent("name: narrow\ndescription: Looks\ntools:\n  - Glob"),
    "skills/x/SKILL.md": subagent("name: skill\ndescription: No agent"),
  });
  expect(agents).toEqual(["lead", "open", "broken", "narrow"]);
  expect(inheritsAllTools).toEqual(["open", "broken"]);
  expect(servers).toEqual(["db"]);
  expect(heldBy("lead")).toEqual(["Read", "Bash", "db/*"]);
  expect(heldBy("narrow")).toEqual(["Glob"]);
  expect(heldBy("open")).toEqual(expect.arrayContaining(["Bash", "WebFetch", "unstated_tools"]));
  expect(heldBy("open")).not.toContain("Write");
  expect(design.edges).toContainEqual(["lead", "narrow"]);
  expect(design.edges).not.toContainEqual(["narrow", "lead"]);
});

test("a shell and a web fetch come labelled, and their hazards are open", async () => {
  const { tool, verdicts } = await imported({
    "agents/a.md": subagent("name: a\ndescription: A\ntools: Bash, WebFetch"),
  });
  expect(tool("Bash")).toMatchObject({ effect: "write", severity: "critical", untrusted: ["*"], private: ["*"] });
  const all = await verdicts();
  expect(all).toMatchObject({ "outside:Bash.command": "open", "leak:WebFetch:Bash": "open" });
  expect(Object.values(all)).not.toContain("blocked");
});

test("a classic crew's tools are unknown, and a task without context gets every earlier output", async () => {
  const member = { role: "Role", goal: "Goal {topic}" };
  const task = (agent, more = {}) => ({ description: "Do", expected_output: "Done", agent, ...more });
  const { design, verdicts } = await imported({
    "config/agents.yaml": { a: member, b: member, c: member },
    "config/tasks.yaml": { one: task("a"), two: task("b", { context: [] }), three: task("c") },
  });
  expect(design.edges).toEqual(
    expect.arrayContaining([
      ["a", "c"],
      ["b", "c"],
    ]),
  );
  expect((await verdicts())["stranger:unstated_tools.target"]).toBe("open");
});

test("a JSONC crew states its tools, and its manager is the entry", async () => {
  const { design, heldBy, inheritsAllTools } = await imported({
    "crew.jsonc": '{ // crew\n"agents": ["scout", "lost"], "tasks": [], "process": "hierarchical",}',
    "agents/scout.jsonc": '{"role": "R", "goal": "G", "tools": ["SerperDevTool", /* "x" */],}',
  });
  expect(design.entry).toBe("manager");
  expect(heldBy("scout")).toEqual(["SerperDevTool"]);
  expect(inheritsAllTools).toEqual(["lost"]);
});

test("AutoGen's tools are read in every shape, and its code is read but not run", async () => {
  const part = (name, config) => ({ provider: `autogen_agentchat.${name}`, config });
  const source_code =
    'def pay(account: str, amount: float = max(1, 2), tags: dict[str, int] = {}, note="a, b)"):\n  pass';
  const server_params = { command: "npx", args: ["--key", "mcp-key", "-y", "files-mcp"] };
  const participants = [
    part("AssistantAgent", { name: "old", tools: [part("FunctionTool", { name: "pay", source_code })] }),
    part("AssistantAgent", {
      name: "one",
      workbench: part("StaticWorkbench", { tools: [part("PythonCodeExecutionTool", {})] }),
    }),
    part("AssistantAgent", { name: "many", workbench: [part("McpWorkbench", { server_params })] }),
    part("MultimodalWebSurfer", { name: "surfer" }),
    { provider: "acme.OwnAgent", config: { name: "custom" } },
  ];
  const { tool, heldBy, design, inheritsAllTools } = await imported({ "team.json": part("Swarm", { participants }) });
  expect(Object.keys(tool("pay").parameters.properties)).toEqual(["account", "amount", "tags", "note"]);
  expect(tool("CodeExecutor").severity).toBe("critical");
  expect(heldBy("many")).toEqual(["files-mcp/*"]);
  expect(tool("MultimodalWebSurfer").effect).toBe("write");
  expect(inheritsAllTools).toEqual(["custom"]);
  expect(design.edges.filter(({ from }) => from === "custom")).toHaveLength(4);
});

test("ADK references are followed through cycles, and one that leads out of the folder may hold anything", async () => {
  const { agents, design, heldBy, inheritsAllTools } = await imported({
    "root_agent.yaml": {
      name: "root",
      instruction: "Route",
      sub_agents: [{ config_path: "sub/a.yaml" }, { config_path: "../outside.yaml" }],
    },
    "sub/a.yaml": {
      name: "child",
      instruction: "Work",
      disallow_transfer_to_peers: true,
      tools: [
        { name: "AgentTool", args: { agent: { config_path: "../root_agent.yaml" } } },
        { name: "LongRunningFunctionTool", args: [{ name: "func", value: "shop.refund" }] },
        { name: "McpToolset", args: { tool_filter: ["ping"] } },
      ],
    },
  });
  expect(agents).toEqual(["root", "child", "outside"]);
  expect(heldBy("child")).toEqual(["shop.refund", "ping"]);
  expect(inheritsAllTools).toEqual(["outside"]);
  expect(graphOf(design).join()).not.toMatch(/child . outside/);
});

test("teams are joined so that every agent gets a turn, and a tool list fills in a server", async () => {
  const { design, tool, agents } = await imported({
    "agents/a.md": subagent("name: twin\ndescription: A\ntools: mcp__mail__send"),
    "root_agent.yaml": { name: "twin", instruction: "Work" },
    ".mcp.json": { mcpServers: { mail: { command: "mail" } } },
    "mail.json": { tools: [{ name: "send", inputSchema: strings("to") }] },
  });
  expect(agents).toEqual(["twin", "twin_2"]);
  expect(design.edges).toContainEqual(["dispatcher", "twin_2"]);
  expect(tool("mcp__mail__send").parameters).toEqual(strings("to"));
  expect(tool("mail/*")).toBeUndefined();
});
