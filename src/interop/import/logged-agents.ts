import { unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import { isSameAgent, slugOf } from "../logs/handoffs.js";
import type { LoggedTeam } from "../logs/logged-team.js";
import type { Found, FoundAgent, FoundEdge } from "./found.js";

type Team = { agents: FoundAgent[]; edges: FoundEdge[]; notes: string[] };

/** A log shows the agents of the other files at work, so it adds to that team and is no second one. */
export function withLoggedAgents(team: Team, found: readonly Found[]): Team {
  const logs = found.flatMap(({ loggedTeam, tools = [] }) =>
    loggedTeam?.agents.length ? [{ ...loggedTeam, tools }] : [],
  );
  const agents = team.agents.map((agent) => ({ ...agent }));
  const hasTeam = agents.length > 0;
  const stated = logs.map((log) => log.agents[0]?.name).find(Boolean);
  const guessed = hasTeam || stated ? undefined : guessFirstIn(logs);
  const agentFor = (name: string | undefined): FoundAgent => {
    const known =
      name === undefined
        ? agents[0]
        : (agents.find((one) => one.name === name) ?? agents.find((one) => isSameAgent(one.name, name)));
    const agent = known ?? { name: name ?? "agent", tools: [], isAdded: name === undefined };
    if (!known) agents.push(agent);
    return agent;
  };
  if (!hasTeam && logs.length > 0) agentFor(stated ?? guessed);
  const seen = new Set(agents);
  const edges = logs.flatMap((log) => {
    for (const { name, tools, isUnseen } of log.agents) {
      // A log of one agent may call it anything.
      const isAlias = hasTeam && log.agents.length === 1 && !agents.some((one) => name && isSameAgent(one.name, name));
      if (isAlias) continue;
      const agent = agentFor(name);
      if (!isUnseen) seen.add(agent);
      // A call that names no agent, in a team that files describe, may be anyone's.
      if (name !== undefined || !hasTeam)
        agent.tools = unique([...agent.tools, ...log.tools.filter((one) => tools.includes(one.name))]);
    }
    return log.edges.map(({ from, to, kind }): FoundEdge => [agentFor(from).name, agentFor(to).name, kind]);
  });
  for (const agent of agents) if (!seen.has(agent)) agent.inheritsAllTools = true;

  const added = agents.slice(team.agents.length).map(({ name }) => name);
  const isTeam = agents.length > 1 && added.length > 0;
  const isUnnamed = isTeam && !hasTeam && agents[0]?.isAdded === true && edges.some(([, , kind]) => kind === "handoff");
  const notes = [
    isTeam &&
      `Only logs tell of ${listOf(added)}, so each has the tools and edges that it was seen with. Add those that it has besides.`,
    guessed !== undefined && `The logs do not name the agent that gets the request. It seems to be ${guessed}.`,
    isUnnamed && "The logs do not name the agent that gets the request, so it is called agent. Give it its real name.",
  ];
  return {
    agents,
    edges: [...team.edges, ...edges],
    notes: [...team.notes, ...notes.filter((note) => note !== false)],
  };
}

const LIKE_FIRST = /triage|rout(er|ing)|supervisor|orchestrator|coordinator|dispatcher|front_?desk|reception/;

/**
 * A log that names agents only by the handoffs to them names the first one when another hands back. That is an agent
 * which the first never hands to, and which does only what the first does. Taking two for one gives it more, not less.
 */
function guessFirstIn(logs: readonly LoggedTeam[]): string | undefined {
  const agents = logs.flatMap((log) => log.agents);
  const edges = logs.flatMap((log) => log.edges);
  const is = (name?: string) => (other?: string) => (name && slugOf(name)) === (other && slugOf(other));
  const deedsOf = (name?: string) => [
    ...agents.filter((agent) => is(name)(agent.name)).flatMap(({ tools }) => tools),
    ...edges.filter(({ from }) => is(name)(from)).flatMap(({ to }) => (to ? `to ${slugOf(to)}` : [])),
  ];
  const ofFirst = new Set(deedsOf());
  const names = unique(
    edges.flatMap(({ to, kind }) => (kind === "handoff" && to ? to : [])),
    slugOf,
  ).filter((name) => !ofFirst.has(`to ${slugOf(name)}`));
  const alike = names.filter((name) => deedsOf(name).length > 0 && deedsOf(name).every((deed) => ofFirst.has(deed)));
  const [only, ...others] = alike.length === 1 ? alike : names.filter((name) => LIKE_FIRST.test(slugOf(name)));
  return others.length === 0 ? only : undefined;
}
