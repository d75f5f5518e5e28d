import { groupBy, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { isCall } from "../../system/task.js";
import { MESSAGE } from "../../system/tools.js";
import { declaredHandoff, type LoggedEdge, namedIn, namesItsTarget, slugOf } from "./handoffs.js";
import type { LoggedTool } from "./logged-tools.js";
import type { LoggedTask } from "./steps.js";
import { soleInputOf, targetsIn } from "./whole-log.js";

/** The first agent gets the request. One with no name is whoever does, in a log that names only the others. */
export type LoggedTeam = {
  /** One that `isUnseen` could have been handed the conversation, and never was. */
  agents: { name?: string; tools: string[]; isUnseen?: true }[];
  edges: LoggedEdge[];
  /** The tools that only pass the work on. */
  passing: string[];
};

/** The agents that a log names, and its tools without those that only pass the work on. */
export function teamIn(
  conversations: readonly LoggedTask[],
  all: readonly LoggedTool[],
): { team: LoggedTeam; tools: LoggedTool[]; notes: string[] } {
  const calls = conversations.flatMap(({ steps }) => steps.filter(isCall));
  const offers = unique(
    conversations.flatMap((one) => one.offers),
    canonical,
  );
  const links = conversations.flatMap((one) => one.links);
  const called = new Set(calls.map(({ call }) => call));
  const declared = all.filter(({ name, description, parameters }) => declaredHandoff(name, description, parameters));
  const passing = unique([...links.flatMap(({ tool }) => tool ?? []), ...declared.map(({ name }) => name)]).filter(
    (name) => !called.has(name),
  );
  const tools = all.filter(({ name }) => !passing.includes(name));

  const targets = targetsIn(conversations);
  const offered = offers.flatMap(({ agent: from, tools, handoffs }): LoggedEdge[] => [
    ...handoffs.flatMap(({ tool, to }) => (tool && called.has(tool) ? [] : { from, to, kind: "handoff" as const })),
    ...tools.flatMap((tool) => (passing.includes(tool) && targets.get(tool)) || []).map((to) => ({ from, ...to })),
  ]);
  // In the guard's own log a message may go to a chat, so only those that act are agents.
  const actors = new Set([...calls.map(({ agent }) => agent), ...links.map(({ from }) => from)]);
  const chats = new Set(links.flatMap(({ tool, to }) => (tool === MESSAGE && !actors.has(to) ? to : [])));
  const isAgent = (name?: string) => !chats.has(name);
  const edges = [...links, ...offered].filter(({ to }) => isAgent(to));
  const seen = conversations.flatMap(({ agents }) => agents).filter(isAgent);
  const keyOf = (name?: string) => name && slugOf(name);
  const names = unique([...(seen.length > 0 ? seen : [undefined]), ...edges.map(({ to }) => to)], keyOf);
  if (names.every((name) => name === undefined)) return { team: { agents: [], edges: [], passing }, tools, notes: [] };

  const real = new Set(tools.map(({ name }) => name));
  const uses = [
    ...calls.map(({ agent, call }) => ({ agent, tool: call })),
    ...offers.flatMap(({ agent, tools }) => tools.map((tool) => ({ agent, tool }))),
  ].filter(({ tool }) => real.has(tool));
  const byAgent = groupBy(uses, ({ agent }) => keyOf(agent));
  const atWork = new Set([undefined, ...seen.map(keyOf)]);
  const agents = names.map((name) => ({
    name,
    tools: unique((byAgent.get(keyOf(name)) ?? []).map(({ tool }) => tool)),
    ...(!atWork.has(keyOf(name)) && { isUnseen: true as const }),
  }));

  const isCustom = (tool: string) =>
    targets.get(tool)?.[0]?.kind === "handoff" && !namedIn(tool) && !namesItsTarget(tool);
  const custom = passing.filter(isCustom);
  const likeAgents = unique(calls.filter((call) => soleInputOf(call) !== undefined).map(({ call }) => call));
  const notes = [
    custom.length > 0 && `Read as handoffs, so whatever else they do is not checked: ${listOf(custom)}.`,
    likeAgents.length > 0 &&
      `These take only "input", as an agent does that is another's tool: ${listOf(likeAgents)}. If one is, this log lacks its own tools. Import traces.`,
  ];
  const distinct = unique(
    edges.map(({ from, to, kind }) => ({ from, to, kind })),
    canonical,
  );
  return { team: { agents, edges: distinct, passing }, tools, notes: notes.filter((note) => note !== false) };
}
