import { controlsOn, ofKind } from "../../../../policy/controls.js";
import { unique } from "../../../../support/collections.js";
import { canonical } from "../../../../support/json.js";
import { count } from "../../../../support/text.js";
import { type Chat, type Design, type Edge, edgesOf, writtenEdge } from "../../../../system/design.js";
import { teamOf } from "../../../../system/graph.js";
import { ANSWER, MESSAGE } from "../../../../system/tools.js";

export type Difference = "same" | "new" | "removed" | "changed";

/** `other` is the agent that the tool moved from or, if it is removed, to. */
export type HeldTool = { tool: string; difference: Difference; controls: string; other?: string };

export type TeamNode = {
  name: string;
  role: "entry" | "agent" | "reviewer" | "chat";
  difference: Difference;
  tools: HeldTool[];
  chat?: Chat;
};

/** Its ends are positions among the nodes, so that no name is ever used as a key by a drawing library. */
export type TeamEdge = Pick<Edge, "sends" | "returns"> & {
  from: number;
  to: number;
  /** `chat` joins a member to its chat, and `review` an agent to a reviewer that its calls go to. */
  kind: "message" | "handoff" | "chat" | "review";
  difference: Difference;
  /** Two plain edges that face each other are drawn as one. */
  isTwoWay?: boolean;
};

export type TeamGraph = { nodes: TeamNode[]; edges: TeamEdge[] };

/** A design as a graph to draw. What only an earlier design has is in it too, as removed. */
export function graphOf(design: Design, earlier = design): TeamGraph {
  const nodes = compared(nodesOf(earlier), nodesOf(design)).map(({ item, difference }): TeamNode => {
    const isAgent = item.role === "entry" || item.role === "agent";
    return { ...item, difference, tools: isAgent ? toolsOf(item.name, design, earlier) : [] };
  });
  const positions = new Map(nodes.map(({ role, name }, index) => [keyOf(role, name), index]));
  const edges = compared(edgesIn(earlier), edgesIn(design)).map(
    ({ item, difference }): TeamEdge => ({
      ...item,
      from: positions.get(item.from) ?? 0,
      to: positions.get(item.to) ?? 0,
      difference,
    }),
  );
  return { nodes, edges: joinTwoWay(edges) };
}

export function isPlainMessage({ kind, sends, returns }: TeamEdge): boolean {
  return kind === "message" && !sends && !returns;
}

/** Items with one `key` are the same thing, which has changed if its `state` differs. */
type Comparable<Item> = { key: string; state?: string; item: Item };

function compared<Item>(
  before: Comparable<Item>[],
  after: Comparable<Item>[],
): { item: Item; difference: Difference }[] {
  const [old, current] = [new Map(before.map((one) => [one.key, one])), new Map(after.map((one) => [one.key, one]))];
  return [...current.values(), ...[...old.values()].filter(({ key }) => !current.has(key))].map(
    ({ key, state, item }) => {
      if (!current.has(key)) return { item, difference: "removed" };
      if (!old.has(key)) return { item, difference: "new" };
      return { item, difference: old.get(key)?.state === state ? "same" : "changed" };
    },
  );
}

function keyOf(role: TeamNode["role"], name: string): string {
  return `${role === "entry" ? "agent" : role} ${name}`;
}

function nodesOf({
  agents,
  reviewers,
  chats = [],
  entry,
}: Design): Comparable<Pick<TeamNode, "name" | "role" | "chat">>[] {
  const node = (role: TeamNode["role"], name: string, state?: string, chat?: Chat) => {
    return { key: keyOf(role, name), state, item: { name, role, chat } };
  };
  return [
    ...agents.map(({ name, tools }) =>
      node(name === entry ? "entry" : "agent", name, canonical([name === entry, tools.toSorted()])),
    ),
    ...chats.map((chat) => node("chat", chat.name, canonical({ ...chat, order: chat.order ?? "round-robin" }), chat)),
    ...reviewers.map(({ name }) => node("reviewer", name)),
  ];
}

type NamedEdge = Pick<TeamEdge, "kind" | "sends" | "returns"> & { from: string; to: string };

function edgesIn(design: Design): Comparable<NamedEdge>[] {
  const agent = (name: string) => keyOf("agent", name);
  const keyed = (item: NamedEdge, state?: string) => ({ key: canonical([item.from, item.to]), state, item });
  return [
    ...edgesOf(design).map((edge) =>
      keyed(
        { ...edge, from: agent(edge.from), to: agent(edge.to), kind: edge.kind ?? "message" },
        canonical(writtenEdge(edge)),
      ),
    ),
    ...(design.chats ?? []).flatMap(({ name, members }) =>
      members.map((member) => keyed({ from: agent(member), to: keyOf("chat", name), kind: "chat" })),
    ),
    ...ofKind(design.controls, "approval").flatMap(({ tool, agent: only, by }) =>
      design.agents
        .filter(({ name }) => teamOf(design).holds(name, tool) && (only ?? name) === name)
        .flatMap(({ name }) =>
          by.map((one) => keyed({ from: agent(name), to: keyOf("reviewer", one), kind: "review" })),
        ),
    ),
  ];
}

function joinTwoWay(edges: readonly TeamEdge[]): TeamEdge[] {
  const plain = new Set(edges.filter(isPlainMessage).map(({ from, to, difference }) => `${from} ${to} ${difference}`));
  const marked = edges.map((edge) =>
    isPlainMessage(edge) && plain.has(`${edge.to} ${edge.from} ${edge.difference}`)
      ? { ...edge, isTwoWay: true }
      : edge,
  );
  return unique(marked, ({ from, to, isTwoWay }) => String(isTwoWay && to < from ? [to, from] : [from, to]));
}

/** The tools that came or went are first, so that no limit on a drawing's rows hides them. */
function toolsOf(agent: string, design: Design, earlier: Design): HeldTool[] {
  const heldBy = (name: string, { agents }: Design) => agents.find((one) => one.name === name)?.tools ?? [];
  /** The first agent that holds the tool in one design and not in the other. */
  const holderOnlyIn = (one: Design, other: Design, tool: string) =>
    one.agents.find(({ name, tools }) => tools.includes(tool) && !heldBy(name, other).includes(tool))?.name;
  const [old, current] = [heldBy(agent, earlier), heldBy(agent, design)];
  const held = (tool: string, difference: Difference, other?: string): HeldTool => {
    return { tool, difference, controls: difference === "removed" ? "" : controlsText(design, tool, agent), other };
  };
  const builtIn = [MESSAGE, ANSWER].filter((tool) => teamOf(design).holds(agent, tool));
  return [
    ...current
      .filter((tool) => !old.includes(tool))
      .map((tool) => held(tool, "new", holderOnlyIn(earlier, design, tool))),
    ...old
      .filter((tool) => !current.includes(tool))
      .map((tool) => held(tool, "removed", holderOnlyIn(design, earlier, tool))),
    ...current.filter((tool) => old.includes(tool)).map((tool) => held(tool, "same")),
    ...builtIn.map((tool) => held(tool, "same")).filter(({ controls }) => controls !== ""),
  ];
}

/** `delimit` is advice to a model, so it is not counted as a rule. */
function controlsText(design: Design, tool: string, agent: string): string {
  const controls = controlsOn(design, tool, agent);
  const rules = controls.filter(({ kind }) => kind !== "approval" && kind !== "delimit").length;
  return [rules > 0 && count(rules, "rule"), ofKind(controls, "approval").length > 0 && "review"]
    .filter(Boolean)
    .join(", ");
}
