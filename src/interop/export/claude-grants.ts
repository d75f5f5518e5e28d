import { perObject, unique } from "../../support/collections.js";
import type { AgentSpec, Design } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { asMcpPart, scopeOf, startsAgents, toolOf } from "../import/formats/claude-code/rules.js";
import { UNSTATED_TOOLS } from "../import/holdings.js";
import { textsOf } from "../import/loose.js";
import { keptOn } from "./kept.js";
import { asSlug, namer, YAML_WORDS } from "./names.js";

export const BUILT_IN_AGENTS = [
  "general-purpose",
  "Explore",
  "Plan",
  "claude",
  "statusline-setup",
  "claude-code-guide",
];
const WINDOWS_DEVICES = ["con", "prn", "aux", "nul", ...[..."123456789"].flatMap((n) => [`com${n}`, `lpt${n}`])];

/** The name that each agent gets in Claude Code. The hook reads it back. */
export const claudeNames = perObject((design: Design) => {
  const { nameFor, renamed } = namer(asSlug, [...BUILT_IN_AGENTS, ...WINDOWS_DEVICES, ...YAML_WORDS]);
  const names = [design.entry, ...design.agents.map(({ name }) => name)].filter((name) =>
    teamOf(design).reachable.includes(name),
  );
  return { slugs: new Map(names.map((name) => [name, nameFor("agent", name)])), renamed };
});

const NATIVE_TOOLS = new Set(
  `Bash BashOutput Edit Glob Grep KillShell LS LSP Monitor MultiEdit NotebookEdit NotebookRead PowerShell Read Skill
  TaskCreate TaskGet TaskList TaskUpdate TodoWrite WebFetch WebSearch Write`.split(/\s+/),
);
/** These would reach agents that no edge names. */
const TEAM_TOOLS = new Set(["Agent", "Task", "SendMessage"]);

/** An agent's tools and edges, as far as both the design and the file that it was imported from grant them. */
export type Grants = {
  /** Rules for the tools that Claude Code runs itself, by tool. */
  native: Map<string, string[]>;
  /** Tools that the gateway serves. */
  served: string[];
  starts: AgentSpec[];
  /** Tools of the design that are not granted. */
  withheld: string[];
};

export function grantsOf(agent: AgentSpec, contacts: readonly AgentSpec[], team: readonly AgentSpec[]): Grants {
  const kept = keptOn(agent, "x-claude-code");
  const rules = rulesOf(agent);
  // Whatever a subagent's file named without `mcp__` is Claude Code's own, though we may not know it.
  const named = new Set(team.flatMap(rulesOf).map(toolOf));
  const isNative = (tool: string) => NATIVE_TOOLS.has(tool) || (named.has(tool) && /^(?!mcp__)\w+$/.test(tool));
  const messages = rules.includes("SendMessage") && !rules.some(startsAgents);

  const grants: Grants = { native: new Map(), served: [], starts: startedBy(rules, contacts), withheld: [] };
  for (const tool of agent.tools) {
    const server = /^(.+)\/\*$/.exec(tool)?.[1];
    const wanted = kept && server ? `mcp__${asMcpPart(server)}__*` : tool;
    const listed = rules.filter((rule) => [toolOf(rule), `${rule}__*`].includes(wanted));
    const isUnlisted = kept?.onlyListed === true && listed.length === 0;
    const isOfTeam = TEAM_TOOLS.has(tool) && !(messages && contacts.some((one) => !isMain(one)));
    if (isUnlisted || isOfTeam || (kept && tool === UNSTATED_TOOLS)) grants.withheld.push(tool);
    else if (isNative(tool) || wanted !== tool) grants.native.set(tool, listed.length > 0 ? unique(listed) : [wanted]);
    else grants.served.push(tool);
  }
  const mayStart = kept?.onlyListed === true ? rules.some(startsAgents) : !messages;
  return mayStart ? grants : { ...grants, starts: [] };
}

export const rulesOf = (agent: AgentSpec) => textsOf(keptOn(agent, "x-claude-code")?.tools);
const isMain = (agent: AgentSpec) => keptOn(agent, "x-claude-code")?.main === true;

/** An edge to the main conversation is a reply. As a grant, it would let a subagent start one that holds everything. */
function startedBy(rules: readonly string[], contacts: readonly AgentSpec[]): AgentSpec[] {
  const scopes = rules.filter(startsAgents).map(scopeOf);
  const isLimited = scopes.length > 0 && !scopes.includes(undefined);
  const names = scopes.flatMap((scope) => scope?.split(",") ?? []).map((name) => name.trim().replace(/^.*:/, ""));
  return contacts.filter(
    (contact) => !isMain(contact) && (!isLimited || names.includes(contact.name) || !keptOn(contact, "x-claude-code")),
  );
}
