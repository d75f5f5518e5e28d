import { groupBy, unique } from "../../support/collections.js";
import { canonical, objectOf } from "../../support/json.js";
import { isCall } from "../../system/task.js";
import { isIgnored, type KnownTeam, namedIn, namesItsTarget, type Recipient, slugOf } from "./handoffs.js";
import { declaredBy } from "./offers.js";
import { asText } from "./records.js";
import type { LoggedCall, LoggedStep, LoggedTask } from "./steps.js";

/** The tools that always lead to one agent, as calls and declarations show. */
export function targetsIn(conversations: readonly LoggedTask[]): Map<string, Recipient[]> {
  const all = conversations.flatMap(({ links, offers }) => [
    ...links,
    ...offers.flatMap(({ handoffs }) => handoffs.map((one) => ({ ...one, kind: "handoff" as const }))),
  ]);
  const fixed = all.flatMap(({ tool, to, kind }) => (tool && to && !namesItsTarget(tool) ? { tool, to, kind } : []));
  return new Map(
    [...groupBy(fixed, ({ tool }) => tool)].map(([tool, its]) => [
      tool,
      unique(its, ({ to }) => slugOf(to)).map(({ to, kind }) => ({ to, kind })),
    ]),
  );
}

/** What some conversations show of the others. Undefined if reading them again with it would change nothing. */
export function learntFrom(conversations: readonly LoggedTask[]): KnownTeam | undefined {
  const targets = targetsIn(conversations);
  const doubted = conversations.flatMap(({ steps }) => steps.filter(isCall)).filter(({ call }) => targets.has(call));
  // A tool may return what an outsider wrote, and that may look like the answer to a handoff.
  const worked = doubted.filter(({ call, result, failed }) => {
    const isHandoff = targets.get(call)?.[0]?.kind === "handoff";
    return isHandoff && namedIn(call) === undefined && result !== undefined && !failed && !isIgnored(result);
  });
  const varying = [...targets].flatMap(([tool, { length }]) => (length > 1 && namedIn(tool) === undefined ? tool : []));
  const tools = new Set([...worked.map(({ call }) => call), ...varying]);
  const restarts = conversations.some((one) => one.restarts);
  if (doubted.length === 0 && tools.size === 0 && !restarts) return undefined;
  return { isTool: (name) => tools.has(name), targetOf: (tool) => targets.get(tool)?.[0], restarts: () => restarts };
}

const MAX_NESTING = 8;

export const soleInputOf = ({ args = {} }: LoggedCall): string | undefined =>
  Object.keys(args).join() === "input" ? asText(args.input) : undefined;

/**
 * In a log of API calls, the run of an agent that is another's tool looks like a user's conversation, and its request
 * would be trusted. This puts it in the place of the call. The agent gets the tool's name, since the log has no other.
 */
export function withNestedRuns(conversations: readonly LoggedTask[]): LoggedTask[] {
  const byRequest = groupBy(
    conversations.filter(({ request, steps }) => request !== "" && !steps.some((step) => "user" in step)),
    ({ request }) => request,
  );
  const nested = new Set<LoggedTask>();
  const done = new Map<LoggedTask, LoggedTask>();

  function runOf(step: LoggedCall, outer: LoggedTask): LoggedTask | undefined {
    const runs = byRequest.get(soleInputOf(step) ?? "")?.filter((run) => !nested.has(run)) ?? [];
    if (runs.length === 0) return undefined;
    const declared = outer.tools.flatMap(declaredBy).find(({ name }) => name === step.call);
    const isMarked = objectOf(declared?.parameters).title === "AgentAsToolInput";
    const isAnswer = ({ steps }: LoggedTask) =>
      canonical(steps.at(-1) ?? null) === canonical({ say: step.result ?? null });
    // An agent may pass the user's words on as they are, so a run that has this tool is no run of it.
    const others = runs.filter(
      (run) => run !== outer && !run.steps.some((one) => isCall(one) && one.call === step.call),
    );
    const isOwn = ({ offers }: LoggedTask) => isMarked && !offers.some(({ tools }) => tools.includes(step.call));
    return others.find(isAnswer) ?? others.find(isOwn);
  }

  function filled(outer: LoggedTask, above: readonly LoggedTask[]): LoggedTask {
    const known = done.get(outer);
    if (known) return known;
    const whole = { ...outer };
    whole.steps = outer.steps.flatMap((step): LoggedStep[] => {
      const found = isCall(step) && above.length < MAX_NESTING && runOf(step, outer);
      if (!found || above.includes(found)) return [step];
      nested.add(found);
      const run = filled(found, [...above, outer]);
      const link = { from: step.agent, to: step.call, kind: "message" as const };
      const named = (agent = step.call) => agent;
      whole.agents = unique([...whole.agents, step.agent, step.call, ...run.agents.map((one) => named(one))]);
      const links = run.links.map((one) => ({ ...one, from: named(one.from), to: named(one.to) }));
      whole.links = [...whole.links, { ...link, tool: step.call }, ...links];
      whole.offers = [...whole.offers, ...run.offers.map((one) => ({ ...one, agent: named(one.agent) }))];
      whole.tools = [...whole.tools, ...run.tools];
      const calls = run.steps.filter(isCall).map((one) => ({ ...one, agent: named(one.agent) }));
      return [{ ...link, text: run.request }, ...calls];
    });
    done.set(outer, whole);
    return whole;
  }

  const all = conversations.map((one) => filled(one, []));
  return all.filter((_, index) => !nested.has(conversations[index] as LoggedTask));
}
