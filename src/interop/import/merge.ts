import { groupBy, sum } from "../../support/collections.js";
import { freeName, listOf } from "../../support/text.js";
import type { Chat, Design } from "../../system/design.js";
import { planCalls } from "../../system/task.js";
import { declaredHandoff, namedIn } from "../logs/handoffs.js";
import { type Catalogue, catalogueOf } from "./catalogue.js";
import {
  edgesBetween,
  type Found,
  type FoundAgent,
  type FoundEdge,
  type FoundTool,
  type Kept,
  refuseOver,
} from "./found.js";
import { withGraph } from "./graph.js";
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
export function merge(given: readonly Found[]): Merged {
  const found = withoutHandoffTools(given);
  const catalogue = catalogueOf(found);
  const { agents, edges, chats, notes } = joinTeams(found);
  const { servers, addedTools, heldBy, notes: holdingNotes } = holdingsOf(found, agents, catalogue);
  const tools = [...catalogue.tools, ...addedTools];
  const bare: Design = {
    format: 1,
    entry: agents[0]?.name ?? "",
    agents: agents.map((agent) => ({
      name: agent.name,
      description: agent.description ?? "",
      instructions: agent.instructions ?? "",
      tools: heldBy(agent),
      ...agent.kept,
    })),
    edges: [],
    reviewers: [],
    controls: [],
    ...keptOfTeams(found),
  };
  const { design, notes: graphNotes } = withGraph(bare, edges, chats);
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
    notes: [...notes, ...graphNotes, ...catalogue.notes, ...holdingNotes],
  };
}

/** A list of tools may hold those that the logs show to be handoffs. */
function withoutHandoffTools(found: readonly Found[]): Found[] {
  const called = new Set(found.flatMap(({ tasks = [] }) => tasks.flatMap(planCalls).map(({ call }) => call)));
  const passing = new Set(found.flatMap(({ loggedTeam }) => loggedTeam?.passing ?? []));
  const isHandoff = ({ name, description, parameters }: FoundTool) =>
    passing.has(name) && !called.has(name) && (namedIn(name) ?? declaredHandoff(name, description, parameters));
  return found.map((one) =>
    one.tools?.some(isHandoff) ? { ...one, tools: one.tools.filter((tool) => !isHandoff(tool)) } : one,
  );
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

function joinTeams(found: readonly Found[]): {
  agents: FoundAgent[];
  edges: FoundEdge[];
  chats: Chat[];
  notes: string[];
} {
  const agents: FoundAgent[] = [];
  const edges: FoundEdge[] = [];
  const chats: Chat[] = [];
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
    const now = (name: string) => renamed.get(name) ?? name;
    for (const [from, to, kind] of team.edges ?? []) edges.push([now(from), now(to), kind]);
    for (const chat of team.chats ?? []) chats.push({ ...chat, members: chat.members.map(now) });
  }
  if (entries.length > 1) {
    const name = free("dispatcher");
    agents.unshift({ name, description: "Passes the request to a team.", tools: [], isAdded: true });
    edges.unshift(...edgesBetween([name], entries));
    notes.push(`${name} was added to join the teams.`);
  }
  const team = withLoggedAgents({ agents, edges, notes }, found);
  refuseOver("agents", team.agents.length);
  const names = new Set(team.agents.map(({ name }) => name));
  for (const chat of chats) {
    chat.name = freeName((taken) => names.has(taken), chat.name, "_");
    names.add(chat.name);
  }
  if (team.agents.length > 0) return { ...team, chats };
  const alone = { name: "agent", description: "Holds every tool.", tools: [], isAdded: true };
  return { agents: [alone], edges: [], chats, notes: ["No file names an agent, so one holds every tool."] };
}
