import { unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import type { AgentSpec } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { asJsonFile, type Format, GATEWAY_URL, modelOf, quoted } from "./format.js";
import { asSlug, namer, YAML_WORDS } from "./names.js";

const NATIVE_TOOLS = new Set(
  `Bash BashOutput Edit Glob Grep KillShell LS LSP Monitor MultiEdit NotebookEdit NotebookRead PowerShell Read Skill
  TaskCreate TaskGet TaskList TaskUpdate TodoWrite WebFetch WebSearch Write`.split(/\s+/),
);
/** These would reach agents that no edge names. */
const TEAM_TOOLS = new Set(["Agent", "Task", "SendMessage"]);
const BUILT_IN_AGENTS = ["general-purpose", "Explore", "Plan", "claude", "statusline-setup", "claude-code-guide"];
const WINDOWS_DEVICES = ["con", "prn", "aux", "nul", ...[..."123456789"].flatMap((n) => [`com${n}`, `lpt${n}`])];
/** No list means every tool, and some versions read an empty one so too. This tool only keeps a checklist. */
const NOTHING = "TodoWrite";

export const toClaudeCode: Format = ({ design, agents }) => {
  const { nameFor, renamed } = namer(asSlug, [...BUILT_IN_AGENTS, ...WINDOWS_DEVICES, ...YAML_WORDS]);
  const slugOf = (name: string) => nameFor("agent", name);
  const servedTo = ({ tools }: AgentSpec) => tools.filter((tool) => !NATIVE_TOOLS.has(tool) && !TEAM_TOOLS.has(tool));
  const variableOf = (name: string) => `MAMA_TOKEN_${slugOf(name).toUpperCase().replaceAll("-", "_")}`;

  function subagentOf(agent: AgentSpec) {
    const slug = slugOf(agent.name);
    const contacts = teamOf(design).contactsOf(agent.name).map(slugOf);
    const tools = [
      ...agent.tools.filter((tool) => NATIVE_TOOLS.has(tool)),
      ...servedTo(agent).map((tool) => `mcp__mama-${slug}__${tool.replace(/[^\w-]/g, "_")}`),
      ...(contacts.length > 0 ? [`Agent(${contacts.join(", ")})`] : []),
    ];
    const listed = unique(tools).join(", ") || NOTHING;
    const { provider, name: model = "" } = modelOf(agent);
    const frontMatter = [
      `name: ${slug}`,
      `tools: ${listed.includes("---") ? quoted(listed) : listed}`,
      ...(provider === "anthropic" ? [`model: ${quoted(model)}`] : []),
      `description: ${quoted(agent.description.trim() || `The agent ${slug}.`)}`,
    ];
    return {
      path: `.claude/agents/${slug}.md`,
      text: ["---", ...frontMatter, "---", "", agent.instructions.trim(), ""].join("\n"),
    };
  }

  const subagents = agents.map(subagentOf);
  const served = agents.filter((agent) => servedTo(agent).length > 0);
  const servers = served.map(({ name }) => [
    `mama-${slugOf(name)}`,
    { type: "http", url: GATEWAY_URL, headers: { Authorization: `Bearer \${${variableOf(name)}}` } },
  ]);
  const held = unique(agents.flatMap(({ tools }) => tools));
  const ungated = held.filter((tool) => NATIVE_TOOLS.has(tool));
  const dropped = held.filter((tool) => TEAM_TOOLS.has(tool));
  const caveats = [
    `Start it with: claude --agent ${slugOf(design.entry)} --settings mama.settings.json --mcp-config mama.mcp.json --strict-mcp-config`,
    "Without those flags, the main conversation and the built-in subagents have every tool.",
    served.length > 0 &&
      `Tools are called through the gateway. Open an episode, and set each agent's token: ${listOf(served.map(({ name }) => variableOf(name)))}. The whole session is then one request.`,
    ungated.length > 0 &&
      `Claude Code runs ${listOf(ungated)} itself. No gate sees those calls, so verdicts that lean on controls over them do not hold. A shell can also read every agent's token.`,
    "Edges are not enforced below the entry agent: a subagent that has an edge may be able to start any other agent that is installed.",
    dropped.length > 0 && `${listOf(dropped)} gave way to the edges.`,
    `An agent with no tools gets ${NOTHING}, which only keeps a checklist, since an empty list can mean every tool.`,
  ];
  return {
    files: [
      ...subagents,
      asJsonFile("mama.mcp.json", { mcpServers: Object.fromEntries(servers) }),
      asJsonFile("mama.settings.json", { permissions: { deny: BUILT_IN_AGENTS.map((name) => `Agent(${name})`) } }),
    ],
    caveats: caveats.filter((caveat) => caveat !== false),
    renamed,
    ungated,
  };
};
