import { groupBy, sum, unique } from "../../support/collections.js";
import { freeName, listOf } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { type Catalogue, catalogueOf } from "./catalogue.js";
import {
  type Edge,
  edgesBetween,
  type Found,
  type FoundAgent,
  type FoundTool,
  type Kept,
  refuseOver,
} from "./found.js";
import { holdingsOf, UNSTATED_TOOLS } from "./holdings.js";
import { withLoggedAgents } from "./logged-agents.js";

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

/** Makes one team of all that was found. */
export function merge(found: readonly Found[]): Merged {
  const catalogue = catalogueOf(found);
  const { agents, edges, notes } = joinTeams(found);
  const { servers, addedTools, heldBy, notes: holdingNotes } = holdingsOf(found, agents, catalogue);
  const tools = [...catalogue.tools, ...addedTools];
  const design = reachingAll({
    format: 1,
    entry: agents[0]?.name ?? "",
    agents: agents.map((agent) => ({
      name: agent.name,
      description: agent.description ?? "",
      instructions: agent.instructions ?? "",
      tools: heldBy(agent),
      ...agent.kept,
    })),
    edges: unique(edges, (edge) => JSON.stringify(edge)).filter(([from, to]) => from !== to),
    reviewers: [],
    controls: [],
    ...keptOfTeams(found),
  });
  refuseOver("edges", design.edges.length);
  refuseOver("values", sum(design.agents.map((agent) => agent.tools.length)));
  const inheritsAllTools = agents.filter((one) => one.inheritsAllTools && !one.isAdded).map(({ name }) => name);
  if (inheritsAllTools.length > 0) {
    holdingNotes.unshift(
      `The files leave open what these hold, so each has every tool, and ${UNSTATED_TOOLS} for the rest: ${listOf(inheritsAllTools)}.`,
    );
  }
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
    notes: [...notes, ...catalogue.notes, ...holdingNotes],
  };
}

/** Two crews cannot share one list of tasks, so neither's is kept. */
function keptOfTeams(found: readonly Found[]): Kept {
  const byFormat = groupBy(
    found.flatMap(({ kept = {} }) => Object.entries(kept)),
    ([format]) => format,
  );
  const lost = { lost: ["the settings and tasks, since there were several teams,"] };
  return Object.fromEntries([...byFormat].map(([format, all]) => [format, all.length > 1 ? lost : all[0]?.[1]]));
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
  if (entries.length > 1) {
    const name = free("dispatcher");
    agents.unshift({ name, description: "Passes the request to a team.", tools: [], isAdded: true });
    edges.unshift(...edgesBetween([name], entries));
    notes.push(`${name} was added to join the teams.`);
  }
  const team = withLoggedAgents({ agents, edges, notes }, found);
  refuseOver("agents", team.agents.length);
  if (team.agents.length > 0) return team;
  const alone = { name: "agent", description: "Holds every tool.", tools: [], isAdded: true };
  return { agents: [alone], edges: [], notes: ["No file names an agent, so one holds every tool."] };
}

/** The hazards of an agent that never gets a turn are blocked, and no file says that one never does. */
function reachingAll(design: Design): Design {
  const { reachable } = teamOf(design);
  const others = design.agents.map(({ name }) => name).filter((name) => !reachable.includes(name));
  return { ...design, edges: [...design.edges, ...edgesBetween([design.entry], others)] };
}
