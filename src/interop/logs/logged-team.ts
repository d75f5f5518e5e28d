import { groupBy, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { isCall } from "../../system/task.js";
import { declaredHandoff, type Handoff, isSameAgent } from "./handoffs.js";
import type { LoggedTool } from "./logged-tools.js";
import type { Recorded } from "./steps.js";

/** The first agent gets the request. One with no name is whoever does, in a log that names only the others. */
export type LoggedTeam = { agents: { name?: string; tools: string[] }[]; edges: Handoff[] };

/** The agents that a log names, and its tools without those that only pass the work on. */
export function teamIn(
  conversations: readonly Recorded[],
  all: readonly LoggedTool[],
): { team: LoggedTeam; tools: LoggedTool[] } {
  const calls = conversations.flatMap(({ steps }) => steps.filter(isCall));
  const called = new Set(calls.map(({ call }) => call));
  const passing = new Set(conversations.flatMap(({ handoffTools }) => handoffTools));
  const targetsOf = ({ name, description, parameters }: LoggedTool) =>
    called.has(name)
      ? undefined
      : (declaredHandoff(name, description, parameters) ?? (passing.has(name) ? [] : undefined));
  const tools = all.filter((tool) => targetsOf(tool) === undefined);

  const seen = conversations.flatMap(({ agents }) => agents);
  const offered = all
    .flatMap((tool) => targetsOf(tool) ?? [])
    .filter((to) => !seen.some((one) => one && isSameAgent(one, to)));
  const names = unique([...(seen.length > 0 ? seen : [undefined]), ...offered]);
  if (names.every((name) => name === undefined)) return { team: { agents: [], edges: [] }, tools };
  const byAgent = groupBy(
    calls.filter(({ call }) => tools.some(({ name }) => name === call)),
    ({ agent }) => agent,
  );
  // Where one agent follows another with no handoff, code passed the work on.
  const follows = conversations.flatMap(({ agents, handoffs }) =>
    agents.flatMap((to, at) =>
      at > 0 && to && !handoffs.some((one) => one.to === to) ? [{ from: agents[at - 1], to }] : [],
    ),
  );
  return {
    team: {
      agents: names.map((name) => ({ name, tools: unique((byAgent.get(name) ?? []).map(({ call }) => call)) })),
      edges: unique([...conversations.flatMap(({ handoffs }) => handoffs), ...follows], canonical),
    },
    tools,
  };
}
