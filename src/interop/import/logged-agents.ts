import { unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import { isSameAgent } from "../logs/handoffs.js";
import type { Edge, Found, FoundAgent } from "./found.js";

type Team = { agents: FoundAgent[]; edges: Edge[]; notes: string[] };

/** A log shows the agents of the other files at work, so it adds to that team and is no second one. */
export function withLoggedAgents(team: Team, found: readonly Found[]): Team {
  const logs = found.flatMap(({ loggedTeam, tools = [] }) =>
    loggedTeam?.agents.length ? [{ ...loggedTeam, tools }] : [],
  );
  const agents = team.agents.map((agent) => ({ ...agent }));
  const hasTeam = agents.length > 0;
  const agentFor = (name: string | undefined): FoundAgent => {
    const known =
      name === undefined
        ? agents[0]
        : (agents.find((one) => one.name === name) ?? agents.find((one) => isSameAgent(one.name, name)));
    const agent = known ?? { name: name ?? "agent", tools: [], isAdded: name === undefined };
    if (!known) agents.push(agent);
    return agent;
  };
  const edges = logs.flatMap((log) => {
    for (const { name, tools } of log.agents) {
      // A log of one agent may call it anything.
      const isAlias = hasTeam && log.agents.length === 1 && !agents.some((one) => name && isSameAgent(one.name, name));
      if (isAlias) continue;
      const agent = agentFor(name);
      // A call that names no agent, in a team that files describe, may be anyone's.
      if (name !== undefined || !hasTeam)
        agent.tools = unique([...agent.tools, ...log.tools.filter((one) => tools.includes(one.name))]);
    }
    return log.edges.map(({ from, to }): Edge => [agentFor(from).name, agentFor(to).name]);
  });
  const added = agents.slice(team.agents.length).map(({ name }) => name);
  const note = `Only logs tell of ${listOf(added)}, so each has the tools and edges that it was seen to use. Add those that it has besides.`;
  return {
    agents,
    edges: [...team.edges, ...edges],
    notes: [...team.notes, ...(agents.length > 1 && added.length > 0 ? [note] : [])],
  };
}
