import { sum, unique } from "../../support/collections.js";
import { freeName, listOf } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { type Catalogue, catalogueOf } from "./catalogue.js";
import { type Edge, edgesBetween, type Found, type FoundAgent, type FoundTool, refuseOver } from "./found.js";

export type Merged = {
  design: Design;
  tools: FoundTool[];
  catalogue: Catalogue;
  servers: string[];
  inheritsAllTools: string[];
  /** What no file names. */
  added: { agents: string[]; tools: string[] };
  notes: string[];
};

/** Makes one team of all that was found. Where the files leave open who holds a tool, everyone who may hold it does. */
export function merge(found: readonly Found[]): Merged {
  const catalogue = catalogueOf(found);
  const { agents, edges, notes } = joinTeams(found);
  const stated = agents.filter(({ isAdded }) => !isAdded);
  const looseServers = found.flatMap(({ servers = [] }) => servers);
  const servers = unique([...agents.flatMap((agent) => agent.servers ?? []), ...looseServers]);
  refuseOver("tools", servers.length);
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
    ...[...isNamed].filter((name) => name.startsWith(`mcp__${server}__`)),
    ...[standIns.get(server) ?? []].flat().map(({ name }) => name),
  ];
  const inheriting = agents.filter(({ inheritsAllTools }) => inheritsAllTools);
  const unstated = inheriting.length > 0 ? [standIn("unstated_tools", "tools that no file names", isNamed)] : [];
  const implied = found.flatMap(({ impliedTools = [] }) => impliedTools).filter(({ name }) => !isNamed.has(name));
  const addedTools = [...implied, ...standIns.values(), ...unstated];
  const tools = [...catalogue.tools, ...addedTools];

  const ownTools = (agent: FoundAgent) => [...namesIn(agent.tools), ...(agent.servers ?? []).flatMap(toolsOfServer)];
  const owned = new Set(agents.flatMap(ownTools));
  const listed = found.flatMap(({ tools }) => namesIn(tools));
  const unowned = unique([...listed, ...looseServers.flatMap(toolsOfServer)]).filter((name) => !owned.has(name));
  const open = agents.filter((agent) => agent.inheritsAllTools || agent.servers?.some((one) => standIns.has(one)));
  const takers = open.length > 0 ? open : agents;
  const heldBy = (agent: FoundAgent) => {
    const more = agent.inheritsAllTools ? tools.map(({ name }) => name) : takers.includes(agent) ? unowned : [];
    return unique([...ownTools(agent), ...more]).filter((name) => !agent.denied?.includes(name));
  };

  const design = reachingAll({
    format: 1,
    entry: agents[0]?.name ?? "",
    agents: agents.map((agent) => ({
      name: agent.name,
      description: agent.description ?? "",
      instructions: agent.instructions ?? "",
      tools: heldBy(agent),
    })),
    edges: unique(edges, (edge) => JSON.stringify(edge)).filter(([from, to]) => from !== to),
    reviewers: [],
    controls: [],
  });
  refuseOver("edges", design.edges.length);
  refuseOver("values", sum(design.agents.map((agent) => agent.tools.length)));
  const inheritsAllTools = inheriting.filter(({ isAdded }) => !isAdded).map(({ name }) => name);
  const moreNotes = [
    inheritsAllTools.length > 0 &&
      `The files leave open what these hold, so each has every tool, and unstated_tools for the rest: ${listOf(inheritsAllTools)}.`,
    unowned.length > 0 &&
      stated.length > 0 &&
      `No file says who holds the listed tools, so they went to ${listOf(takers.map(({ name }) => name))}.`,
    ...[...standIns].map(
      ([server, { name }]) =>
        `No file lists all the tools of ${server}, so ${name} stands for them. Add its tool list, saved under its name, or use --mcp.`,
    ),
  ].filter((note) => note !== false);
  return {
    design,
    tools,
    catalogue,
    servers,
    inheritsAllTools,
    added: {
      agents: agents.filter(({ isAdded }) => isAdded).map(({ name }) => name),
      tools: addedTools.map(({ name }) => name),
    },
    notes: [...notes, ...catalogue.notes, ...moreNotes],
  };
}

function standIn(wanted: string, what: string, taken: ReadonlySet<string>): FoundTool {
  const name = freeName((one) => taken.has(one), wanted, "_");
  return { name, description: `Stands for ${what}.`, effect: "write", isStandIn: true };
}

function joinTeams(found: readonly Found[]): { agents: FoundAgent[]; edges: Edge[]; notes: string[] } {
  const agents: FoundAgent[] = [];
  const edges: Edge[] = [];
  const entries: string[] = [];
  const notes: string[] = [];
  const free = (wanted: string) => freeName((taken) => agents.some(({ name }) => name === taken), wanted, "_");
  for (const team of found) {
    const renamed = new Map<string, string>();
    for (const agent of team.agents ?? []) {
      const name = free(agent.name);
      if (name !== agent.name) notes.push(`${team.file}: the name ${agent.name} is taken, so it is called ${name}.`);
      if (renamed.size === 0) entries.push(name);
      renamed.set(agent.name, name);
      agents.push({ ...agent, name });
    }
    for (const [from, to] of team.edges ?? []) edges.push([renamed.get(from) ?? from, renamed.get(to) ?? to]);
  }
  if (entries.length === 1) return { agents, edges, notes };
  const isAlone = entries.length === 0;
  const name = free(isAlone ? "agent" : "dispatcher");
  const description = isAlone ? "Holds every tool." : "Passes the request to a team.";
  const note = isAlone ? "No file names an agent, so one holds every tool." : `${name} was added to join the teams.`;
  return {
    agents: [{ name, description, tools: [], isAdded: true }, ...agents],
    edges: [...edgesBetween([name], entries), ...edges],
    notes: [...notes, note],
  };
}

/** The hazards of an agent that never gets a turn are blocked, and no file says that one never does. */
function reachingAll(design: Design): Design {
  const { reachable } = teamOf(design);
  const others = design.agents.map(({ name }) => name).filter((name) => !reachable.includes(name));
  return { ...design, edges: [...design.edges, ...edgesBetween([design.entry], others)] };
}
