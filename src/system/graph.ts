import { DirectedGraph } from "graphology";
import { singleSource } from "graphology-shortest-path";
import { groupBy, memoize, perObject, perObjects, unique } from "../support/collections.js";
import type { Design, Edge } from "./design.js";
import { type Chat, edgesOf } from "./design.js";
import { ANSWER, MESSAGE } from "./tools.js";

/** Who can talk to whom, and who holds what. */
export type Team = {
  /** The agents and the chats that `agent` can send a message to. */
  contactsOf(agent: string): string[];
  /** The shortest chain of agents, both ends included. */
  route(from: string, to: string): string[] | undefined;
  edgeTo(from: string, to: string): Edge | undefined;
  chatNamed(name: string): Chat | undefined;
  /** What `from` gives as `to` in order to reach a neighbour: its name, or that of a chat which both are in. */
  addressOf(from: string, neighbour: string): string;
  holds(agent: string, tool: string): boolean;
  /** The holders that `from` can reach, nearest first. By default `from` is the entry. */
  holdersOf(tool: string, from?: string): string[];
  /** The agents that can get a turn. */
  reachable: string[];
};

export const teamOf = perObject((design: Design): Team => {
  const { entry, agents, edges, chats } = design;
  // Most designs of a search differ only in their controls.
  return teams([agents, edges, chats], () => memoize((from) => teamIn({ entry: from, agents, edges, chats })))(entry);
});

const teams = perObjects<(entry: string) => Team>();

function teamIn(design: Pick<Design, "entry" | "agents" | "edges" | "chats">): Team {
  // Graphology keeps neighbours in plain objects, so its keys are positions: a name such as `__proto__` does no harm.
  const names = design.agents.map(({ name }) => name);
  const keys = new Map(names.map((name, index) => [name, `#${index}`]));
  const nameAt = (key: string) => names[Number(key.slice(1))] ?? "";
  const graph = new DirectedGraph();
  for (const key of keys.values()) graph.addNode(key);
  const { chats = [] } = design;
  const edgesFrom = groupBy(edgesOf(design), ({ from }) => from);
  const edgeTo = (from: string, to: string) => edgesFrom.get(from)?.find((edge) => edge.to === to);
  const chatsOf = (agent: string) => chats.filter(({ members }) => members.includes(agent));
  for (const { from, to } of edgesOf(design)) graph.mergeEdge(keys.get(from), keys.get(to));
  for (const { members } of chats)
    for (const from of members)
      for (const to of members) if (from !== to) graph.mergeEdge(keys.get(from), keys.get(to));
  // Whoever can come to hold the conversation answers the user.
  const speakers = new Set([design.entry]);
  for (const speaker of speakers)
    for (const { to, kind } of edgesFrom.get(speaker) ?? []) if (kind === "handoff") speakers.add(to);

  const routesFrom = memoize((from: string) => {
    const paths = Object.entries(singleSource(graph, keys.get(from)));
    return new Map(paths.map(([key, path]) => [nameAt(key), path.map(nameAt)]));
  });
  const contactsOf = memoize(
    (agent: string) =>
      unique([...(edgesFrom.get(agent) ?? []).map(({ to }) => to), ...chatsOf(agent).map(({ name }) => name)]),
    1000,
  );
  const grants = groupBy(
    design.agents.flatMap(({ name, tools }) =>
      [...tools, ...(contactsOf(name).length > 0 ? [MESSAGE] : []), ...(speakers.has(name) ? [ANSWER] : [])].map(
        (tool) => ({ name, tool }),
      ),
    ),
    ({ tool }) => tool,
  );
  const holdersFrom = memoize(
    (from: string) =>
      memoize((tool: string) => {
        const distance = (name: string) => routesFrom(from).get(name)?.length ?? 0;
        const holders = new Set((grants.get(tool) ?? []).map(({ name }) => name));
        return [...holders].filter((name) => distance(name) > 0).sort((a, b) => distance(a) - distance(b));
      }, 10_000),
    1000,
  );

  return {
    contactsOf,
    edgeTo,
    chatNamed: (name) => chats.find((chat) => chat.name === name),
    addressOf: (from, to) =>
      edgeTo(from, to) ? to : (chatsOf(from).find(({ members }) => members.includes(to))?.name ?? to),
    route: (from, to) => routesFrom(from).get(to),
    holds: (agent, tool) => grants.get(tool)?.some(({ name }) => name === agent) ?? false,
    holdersOf: (tool, from = design.entry) => [...holdersFrom(from)(tool)],
    reachable: names.filter((name) => routesFrom(design.entry).has(name)),
  };
}
