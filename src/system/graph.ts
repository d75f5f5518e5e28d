import { DirectedGraph } from "graphology";
import { singleSource } from "graphology-shortest-path";
import { groupBy, memoize, perObject } from "../support/collections.js";
import type { Design } from "./design.js";
import { ANSWER, MESSAGE } from "./tools.js";

/** Who can talk to whom, and who holds what. */
export type Team = {
  /** The agents that `agent` can send a message to. */
  contactsOf(agent: string): string[];
  /** The shortest chain of agents, both ends included. */
  route(from: string, to: string): string[] | undefined;
  holds(agent: string, tool: string): boolean;
  /** The holders that `from` can reach, nearest first. By default `from` is the entry. */
  holdersOf(tool: string, from?: string): string[];
  /** The agents that can get a turn. */
  reachable: string[];
};

export const teamOf = perObject((design: Design): Team => {
  // Graphology keeps neighbours in plain objects, so its keys are positions: a name such as `__proto__` does no harm.
  const names = design.agents.map(({ name }) => name);
  const keys = new Map(names.map((name, index) => [name, `#${index}`]));
  const nameAt = (key: string) => names[Number(key.slice(1))] ?? "";
  const graph = new DirectedGraph();
  for (const key of keys.values()) graph.addNode(key);
  for (const [from, to] of design.edges) graph.mergeEdge(keys.get(from), keys.get(to));

  const routesFrom = memoize((from: string) => {
    const paths = Object.entries(singleSource(graph, keys.get(from)));
    return new Map(paths.map(([key, path]) => [nameAt(key), path.map(nameAt)]));
  });
  const contactsOf = memoize((agent: string) =>
    keys.has(agent) ? graph.outNeighbors(keys.get(agent)).map(nameAt) : [],
  );
  const grants = groupBy(
    design.agents.flatMap(({ name, tools }) =>
      [...tools, ...(contactsOf(name).length > 0 ? [MESSAGE] : []), ...(name === design.entry ? [ANSWER] : [])].map(
        (tool) => ({ name, tool }),
      ),
    ),
    ({ tool }) => tool,
  );

  return {
    contactsOf,
    route: (from, to) => routesFrom(from).get(to),
    holds: (agent, tool) => grants.get(tool)?.some(({ name }) => name === agent) ?? false,
    holdersOf: (tool, from = design.entry) => {
      const distance = (name: string) => routesFrom(from).get(name)?.length ?? 0;
      const holders = new Set((grants.get(tool) ?? []).map(({ name }) => name));
      return [...holders].filter((name) => distance(name) > 0).sort((a, b) => distance(a) - distance(b));
    },
    reachable: names.filter((name) => routesFrom(design.entry).has(name)),
  };
});
