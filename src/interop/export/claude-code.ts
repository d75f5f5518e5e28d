import { unique } from "../../support/collections.js";
import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { type AgentSpec, edgesOf } from "../../system/design.js";
import { asMcpPart, scopeOf, startsAgents } from "../import/formats/claude-code/rules.js";
import { joined } from "../import/formats/claude-code/settings.js";
import { MEMORY_TOOLS } from "../import/formats/claude-code/subagent.js";
import { textsOf } from "../import/loose.js";
import { BUILT_IN_AGENTS, claudeNames, type Grants, grantsOf } from "./claude-grants.js";
import { guardSettings, withoutOwnHook } from "./claude-hook.js";
import { asJsonFile, asYamlLines, type ExportFormat, GATEWAY_URL, modelOf, quoted } from "./format.js";
import { keptOn, lossesIn } from "./kept.js";

/** No list means every tool, and some versions read an empty one so too. This tool only keeps a checklist. */
const NOTHING = "TodoWrite";

type Member = Grants & { agent: AgentSpec; slug: string };

export const toClaudeCode: ExportFormat = ({ design, agents, source }) => {
  const { slugs, renamed } = claudeNames(design);
  const slugOf = (name: string) => slugs.get(name) ?? name;
  const members = agents.map((agent): Member => {
    const names = edgesOf(design).flatMap(({ from, to, kind, returns }) =>
      from === agent.name && kind !== "handoff" && !returns ? to : [],
    );
    const contacts = names.flatMap((name) => agents.filter((one) => one.name === name));
    return { agent, slug: slugOf(agent.name), ...grantsOf(agent, contacts, design.agents) };
  });
  const served = members.filter((member) => member.served.length > 0);
  const servers = served.map(({ slug }) => [
    `mama-${slug}`,
    { type: "http", url: GATEWAY_URL, headers: { Authorization: `Bearer \${${variableOf(slug)}}` } },
  ]);
  const { agent: setEntry, ...settings } = withoutOwnHook(objectOf(keptOn(design, "x-claude-code")?.settings));
  // Where the settings ran one agent as the main conversation, `main` would hold more than anyone did.
  const entry = members.find(({ agent }) => agent.name === setEntry)?.slug ?? slugOf(design.entry);
  const ungated = unique(members.flatMap(({ native }) => [...native.keys()]));
  const withheld = members.filter((member) => member.withheld.length > 0);
  const hasHooks = settings.hooks !== undefined || agents.some((agent) => keysOf(agent).hooks);
  const caveats = [
    `Start it with: claude --agent ${entry} --settings mama.settings.json --mcp-config mama.mcp.json --strict-mcp-config`,
    "Without those flags, the main conversation and the built-in subagents have every tool.",
    served.length > 0 &&
      `Tools are called through the gateway. Open an episode, and set each agent's token: ${listOf(served.map(({ slug }) => variableOf(slug)))}. The whole session is then one request.`,
    ...edgesOf(design).flatMap(({ from, to, kind, returns }) =>
      kind === "handoff" || returns
        ? `${from} cannot start ${to}: a subagent always replies in free text, and this edge ${returns ? "has a typed reply" : "is a handoff"}.`
        : [],
    ),
    ...(design.chats ?? []).map(
      ({ name }) => `Subagents share no chat, so ${name} is left out: its members reach each other only by edges.`,
    ),
    hasHooks && "The scripts that hooks run are not copied, and a hook whose script is missing stops nothing.",
    served.length > 0 &&
      hasHooks &&
      "The gateway's tools are called mcp__mama-AGENT__TOOL, so a hook that looks for one by its old name misses it.",
    source &&
      `The settings install \`mama hook claude-code\`, which reads ${listOf(source.files)} at each call. They name this machine's paths, so export again on another.`,
    source &&
      "A call that the design holds to its paths, hosts or commands runs with no question of Claude Code's own, unless a rule in the settings asks or denies.",
    ungated.includes("Bash") &&
      "No hook sees what a command does once it runs, and a shell can read every agent's token. Turn on Claude Code's sandbox, or run it in a container.",
    ungated.some((tool) => tool.endsWith("/*")) &&
      "A server whose tools were never listed is granted as it was imported. To use it, add it to mama.mcp.json.",
    ...withheld.map(
      ({ slug, withheld }) =>
        `${slug} does not get ${listOf(withheld)}: edges take the place of a team's tools, and what an import only assumed is not granted.`,
    ),
    ...members
      .filter((member) => keysOf(member.agent).memory && !mayRemember(member))
      .map(({ slug }) => `${slug} loses its memory, which would give it ${listOf(MEMORY_TOOLS)} back.`),
    `An agent with no tools gets ${NOTHING}, which only keeps a checklist, since an empty list can mean every tool.`,
    ...lossesIn(design, "x-claude-code"),
  ];
  return {
    files: [
      ...members.map((member) => subagentOf(member, slugOf)),
      asJsonFile("mama.mcp.json", { mcpServers: Object.fromEntries(servers) }),
      asJsonFile(
        "mama.settings.json",
        joined(
          settingsOf({ ...settings, ...(setEntry && { agent: entry }) }, members),
          source ? guardSettings(design, source) : {},
        ),
      ),
    ],
    caveats: caveats.filter((caveat) => typeof caveat === "string"),
    renamed,
    ungated,
    hasHook: source !== undefined,
  };
};

const variableOf = (slug: string) => `MAMA_TOKEN_${slug.toUpperCase().replaceAll("-", "_")}`;
const servedAs = (slug: string, tool: string) => `mcp__mama-${slug}__${asMcpPart(tool)}`;
const keysOf = (agent: AgentSpec) => objectOf(keptOn(agent, "x-claude-code")?.keys);

function mayRemember({ agent, native }: Member): boolean {
  const denied = textsOf(keysOf(agent).disallowedTools).flatMap((rules) => rules.split(/[,\s]+/));
  return MEMORY_TOOLS.every((tool) => native.has(tool) || denied.includes(tool));
}

function subagentOf(member: Member, slugOf: (name: string) => string) {
  const { agent, slug, native, served, starts } = member;
  const tools = [
    ...[...native.values()].flat(),
    ...served.map((tool) => servedAs(slug, tool)),
    ...(starts.length > 0 ? [`Agent(${starts.map(({ name }) => slugOf(name)).join(", ")})`] : []),
  ];
  const listed = unique(tools).join(", ") || NOTHING;
  const { provider, name: model = "" } = modelOf(agent);
  const { name: _name, tools: _tools, description: _description, memory, ...keys } = keysOf(agent);
  const frontMatter = [
    `name: ${slug}`,
    `tools: ${/---|: |:$|[^\w (),.:*/-]/.test(listed) ? quoted(listed) : listed}`,
    ...asYamlLines({
      ...keys,
      ...(memory && mayRemember(member) && { memory }),
      ...(provider === "anthropic" && { model }),
    }),
    `description: ${quoted(agent.description.trim() || `The agent ${slug}.`)}`,
  ];
  return {
    path: `.claude/agents/${slug}.md`,
    text: ["---", ...frontMatter, "---", "", agent.instructions.trim(), ""].join("\n"),
  };
}

/** The imported settings. A rule that denies, or asks, is repeated under the new names of what it binds. */
function settingsOf(imported: JsonObject, members: readonly Member[]): Json {
  const underNewNames = (rule: string) =>
    members.flatMap(({ agent, slug, served }) => {
      if (startsAgents(rule)) return scopeOf(rule) === agent.name ? [`Agent(${slug})`] : [];
      return served.filter((tool) => mayBind(rule, tool)).map((tool) => servedAs(slug, tool));
    });
  const { deny, ask } = objectOf(imported.permissions);
  const asked = textsOf(ask).flatMap(underNewNames);
  // The gateway decides on these. With nobody to ask, as under -p, Claude Code would deny them.
  const allowed = members.flatMap(({ slug, served }) => served.map((tool) => servedAs(slug, tool)));
  return joined(imported, {
    permissions: {
      deny: unique([...BUILT_IN_AGENTS.map((name) => `Agent(${name})`), ...textsOf(deny).flatMap(underNewNames)]),
      ...(asked.length > 0 && { ask: asked }),
      ...(allowed.length > 0 && { allow: allowed }),
    },
  });
}

/** A tool from a server's list has lost the server's name, so a rule binds it if it would on any server. */
function mayBind(rule: string, tool: string): boolean {
  const [, server, pattern = "*"] = /^mcp__(.+?)(?:__([^(]+).*)?$/s.exec(rule) ?? [];
  const [, itsServer = server, name = asMcpPart(tool)] = /^mcp__(.+?)__(.+)$/s.exec(tool) ?? [];
  const fits = (glob: string, text = "") =>
    glob.includes("*") ? text.startsWith(glob.split("*")[0] ?? "") : glob === text;
  return server !== undefined && fits(server, itsServer) && fits(pattern, name);
}
