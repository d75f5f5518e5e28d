import { unique } from "../../support/collections.js";
import { freeName, listOf } from "../../support/text.js";
import type { Catalogue } from "./catalogue.js";
import { asMcpPart, wholeServerOf } from "./formats/claude-code/rules.js";
import { type Found, type FoundAgent, type FoundTool, refuseOver } from "./found.js";

export const UNSTATED_TOOLS = "unstated_tools";

export type Holdings = {
  servers: string[];
  /** Tools that no file names. */
  addedTools: FoundTool[];
  heldBy(agent: FoundAgent): string[];
  notes: string[];
};

/** Who holds what. Where the files leave that open, everyone who may hold a tool does. */
export function holdingsOf(found: readonly Found[], agents: readonly FoundAgent[], catalogue: Catalogue): Holdings {
  const looseServers = found.flatMap(({ servers = [] }) => servers);
  const named = [...agents.flatMap((agent) => agent.servers ?? []), ...looseServers];
  refuseOver("tools", unique(named).length);
  // Claude Code spells the server `pay.eu` as `pay_eu`, and its config has the real name.
  const realNames = new Map(looseServers.map((server) => [asMcpPart(server), server]));
  const real = (server: string) => (looseServers.includes(server) ? server : (realNames.get(server) ?? server));
  const servers = unique(named.map(real));
  const namesIn = (tools: readonly FoundTool[] = []) => tools.flatMap(catalogue.namesOf);
  const isNamed = new Set(catalogue.tools.map(({ name }) => name));

  const listsOf = (server: string) => found.filter((one) => one.listOf === server && !one.servers?.length);
  const standIns = new Map(
    servers
      .filter((server) => listsOf(server).length === 0)
      .map((server) => [server, standIn(`${server}/*`, `the tools of ${server}, which no file lists`, isNamed)]),
  );
  const toolsOfServer = (server: string) => [
    ...listsOf(server).flatMap(({ tools }) => namesIn(tools)),
    ...[...isNamed].filter((name) => name.startsWith(`mcp__${asMcpPart(server)}__`)),
    ...[standIns.get(server) ?? []].flat().map(({ name }) => name),
  ];
  const inheriting = agents.filter(({ inheritsAllTools }) => inheritsAllTools);
  const unstated = inheriting.length > 0 ? [standIn(UNSTATED_TOOLS, "tools that no file names", isNamed)] : [];
  const implied = found.flatMap(({ impliedTools = [] }) => impliedTools).filter(({ name }) => !isNamed.has(name));
  const addedTools = [...implied, ...standIns.values(), ...unstated];
  const everything = [...catalogue.tools, ...addedTools].map(({ name }) => name);

  const serversOf = (agent: FoundAgent) => (agent.servers ?? []).map(real);
  const ownTools = (agent: FoundAgent) => [...namesIn(agent.tools), ...serversOf(agent).flatMap(toolsOfServer)];
  const owned = new Set(agents.flatMap(ownTools));
  const listed = found.flatMap(({ tools }) => namesIn(tools));
  const ofLooseServers = new Set(looseServers.flatMap(toolsOfServer));
  const unowned = unique([...listed, ...ofLooseServers]).filter((name) => !owned.has(name));
  const open = agents.filter((agent) => agent.inheritsAllTools || serversOf(agent).some((one) => standIns.has(one)));
  // A list of no known server may be that of any server which has none. A known server is nobody else's.
  const takenBy = (agent: FoundAgent) =>
    open.length > 0 && !open.includes(agent)
      ? []
      : unowned.filter((name) => !(agent.namesServersExactly && !agent.inheritsAllTools && ofLooseServers.has(name)));

  const deniedBy = (rule: string) => {
    if (rule === "mcp__*")
      return [...servers.flatMap(toolsOfServer), ...everything.filter((one) => /^mcp__/.test(one))];
    const server = wholeServerOf(rule);
    return server === undefined ? [rule] : toolsOfServer(real(server));
  };
  const deniedTo = ({ denied = [] }: FoundAgent) => {
    const inLists = servers.flatMap((server) =>
      listsOf(server)
        .flatMap(({ tools = [] }) => tools)
        .filter(({ name }) => denied.includes(`mcp__${asMcpPart(server)}__${asMcpPart(name)}`)),
    );
    // Two servers may list the same tool, and then the other's is still held.
    const others = servers.filter((one) => !denied.some((rule) => rule === "mcp__*" || namesServer(rule, one)));
    const elsewhere = new Set(others.flatMap((one) => listsOf(one).flatMap(({ tools }) => namesIn(tools))));
    return new Set([...denied.flatMap(deniedBy), ...namesIn(inLists)].filter((name) => !elsewhere.has(name)));
  };

  const takers = agents.filter((agent) => takenBy(agent).length > 0).map(({ name }) => name);
  const notes = [
    ...(takers.length > 0 && agents.some(({ isAdded }) => !isAdded)
      ? [`No file says who holds the listed tools, so they went to ${listOf(takers)}.`]
      : []),
    ...[...standIns].map(
      ([server, { name }]) =>
        `No file lists all the tools of ${server}, so ${name} stands for them. Add its tool list, saved under its name, or use --mcp.`,
    ),
  ];
  const heldBy = (agent: FoundAgent) => {
    const denied = agent.denied?.length ? deniedTo(agent) : new Set();
    const more = agent.inheritsAllTools ? everything : takenBy(agent);
    return unique([...ownTools(agent), ...more]).filter((name) => !denied.has(name));
  };
  return { servers, addedTools, heldBy, notes };
}

const namesServer = (rule: string, server: string) => `${rule}__`.startsWith(`mcp__${asMcpPart(server)}__`);

function standIn(wanted: string, what: string, taken: ReadonlySet<string>): FoundTool {
  const name = freeName((one) => taken.has(one), wanted, "_");
  return { name, description: `Stands for ${what}.`, effect: "write", isStandIn: true };
}
