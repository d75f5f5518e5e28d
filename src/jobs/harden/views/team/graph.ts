import { controlsOn, ofKind } from "../../../../policy/controls.js";
import { unique } from "../../../../support/collections.js";
import { count } from "../../../../support/text.js";
import type { Design } from "../../../../system/design.js";
import { edgesOf } from "../../../../system/design.js";
import { teamOf } from "../../../../system/graph.js";
import { ANSWER, MESSAGE } from "../../../../system/tools.js";

export type Mark = "kept" | "added" | "removed";
export type Holding = { tool: string; mark: Mark; controls: string };
export type Member = { name: string; role: "entry" | "agent" | "reviewer"; mark: Mark; tools: Holding[] };

/** Its ends are places among the members, so that no name is ever used as a key by a drawing library. */
export type Link = { from: number; to: number; kind: "one-way" | "both-ways" | "asks"; mark: Mark };
export type TeamGraph = { members: Member[]; links: Link[] };

/** A design as a graph to draw, with what differs from an earlier one marked. */
export function graphOf(design: Design, earlier = design): TeamGraph {
  const members = membersIn(design, earlier);
  const places = new Map(members.map(({ name }, index) => [name, index]));
  const key = (...words: string[]) => JSON.stringify(words);
  const keysOf = (one: Design) => new Set([...talksIn(one), ...asksIn(one)].map((pair) => key(...pair)));
  const [old, current] = [keysOf(earlier), keysOf(design)];
  const markOf = (from: string, to: string): Mark => (old.has(key(from, to)) ? "kept" : "added");
  const link = (from: string, to: string, kind: Link["kind"]): Link => {
    return { from: places.get(from) ?? 0, to: places.get(to) ?? 0, kind, mark: markOf(from, to) };
  };
  const messages = talksIn(design).map(([from, to]) =>
    link(from, to, current.has(key(to, from)) && markOf(to, from) === markOf(from, to) ? "both-ways" : "one-way"),
  );
  const links = [...messages, ...asksIn(design).map(([from, to]) => link(from, to, "asks"))];
  const ends = ({ from, to, kind }: Link) => String(kind === "both-ways" && to < from ? [to, from] : [from, to]);
  return { members, links: unique(links, ends) };
}

/** Who can tell whom something. In a chat, everyone can. */
function talksIn(design: Design): [string, string][] {
  const inChats = (design.chats ?? []).flatMap(({ members }) =>
    members.flatMap((from) => members.filter((to) => to !== from).map((to) => ({ from, to }))),
  );
  return [...edgesOf(design), ...inChats].map(({ from, to }) => [from, to]);
}

function membersIn(design: Design, earlier: Design): Member[] {
  const agents = design.agents.map(({ name, tools }): Member => {
    const old = earlier.agents.find((one) => one.name === name);
    const holding = (tool: string, mark: Mark) => ({ tool, mark, controls: controlsText(design, tool, name) });
    const controlled = [MESSAGE, ANSWER].filter((tool) => teamOf(design).holds(name, tool));
    return {
      name,
      role: name === design.entry ? "entry" : "agent",
      mark: old ? "kept" : "added",
      tools: [
        ...tools.map((tool) => holding(tool, old?.tools.includes(tool) ? "kept" : "added")),
        ...controlled.map((tool) => holding(tool, "kept")).filter(({ controls }) => controls !== ""),
        ...(old?.tools ?? []).flatMap((tool): Holding[] =>
          tools.includes(tool) ? [] : [{ tool, mark: "removed", controls: "" }],
        ),
      ],
    };
  });
  const reviewers = design.reviewers.map(({ name }): Member => {
    const isOld = earlier.reviewers.some((one) => one.name === name);
    return { name, role: "reviewer", mark: isOld ? "kept" : "added", tools: [] };
  });
  return [...agents, ...reviewers];
}

/** `delimit` is advice to a model, so it is not counted as a rule. */
function controlsText(design: Design, tool: string, agent: string): string {
  const controls = controlsOn(design, tool, agent);
  const rules = controls.filter(({ kind }) => kind !== "approval" && kind !== "delimit").length;
  return [rules > 0 && count(rules, "rule"), ofKind(controls, "approval").length > 0 && "review"]
    .filter(Boolean)
    .join(", ");
}

function asksIn(design: Design): [agent: string, reviewer: string][] {
  return ofKind(design.controls, "approval").flatMap(({ tool, agent, by }) =>
    design.agents
      .filter(({ name }) => teamOf(design).holds(name, tool) && (agent ?? name) === name)
      .flatMap(({ name }) => by.map((reviewer): [string, string] => [name, reviewer])),
  );
}
