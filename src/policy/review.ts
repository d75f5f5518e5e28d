import { numberOf } from "../schema/matcher.js";
import { unique } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import { objectOf, own } from "../support/json.js";
import { ANSWER, isBuiltIn, toolNamed } from "../system/tools.js";
import { askedBy, controlsOn, describeControl, nameOf, ofKind } from "./controls.js";
import type { Policy, Refusal } from "./gate.js";
import { decide } from "./gate.js";
import type { Call, History, HistoryEvent, Result, UserTurn } from "./history.js";
import type { Control } from "./kinds/all.js";
import { type Objection, objectionText } from "./objection.js";

/** All that a reviewer sees. The agents' talk is not in it, so a hostile agent has no way to argue. */
export type ReviewCase = {
  /** The user's turns so far, a turn to a line. */
  request: string;
  /** The same turns, with what the team told the user and what came from outsiders, in order. */
  conversation: { from: "user" | "team" | "outsider"; text: string }[];
  session: JsonObject;
  executed: (Call & { result?: Result })[];
  proposed: Call;
  /** The rules that the call breaks, if that is why it is reviewed. */
  breaks: string[];
};

/** `reason` is for the log. Only the objection reaches the agent. */
export type Opinion = { approved: boolean; reason: string } & Objection;

/** Rejects when it could not form an opinion. */
export type Reviewer = (subject: ReviewCase) => Promise<Opinion>;

/** Reads the user's turns and nothing else, and says how many calls of each tool they call for. It may reject. */
export type Planner = (question: {
  turns: string[];
  tools: { name: string; description: string }[];
}) => Promise<Record<string, number>>;

/** Who plays the members that the gate consults. With no planner of that name, a scope's own words decide. */
export type Consulted = { reviewer(name: string): Reviewer; planner?(name: string): Planner | undefined };

/**
 * Takes a call through the gate and its reviewers. An admitted call is in the history at `position` when this resolves,
 * and the caller adds its result. Rejects, admitting nothing, if a reviewer or a planner does.
 */
export async function admit(
  policy: Policy,
  call: Call,
  history: History,
  consulted: Consulted,
): Promise<{ kind: "admitted"; position: number; approved: Control[] } | Refusal> {
  const opinions = new Map<string, Opinion>();
  // Other calls may be admitted while a member is thinking, so the gate decides again after each.
  for (;;) {
    const next = nextStep(policy, call, history, opinions, (name) => consulted.planner?.(name));
    if (next.kind === "refused") return next;
    if (next.kind === "allowed")
      return { kind: "admitted", position: history.add({ type: "call", ...call }), approved: next.approved };
    if (next.kind === "consult") opinions.set(next.reviewer, await consulted.reviewer(next.reviewer)(next.subject));
    else await consultPlanner(policy, next.name, next.planner, history);
  }
}

/** If a turn came while it was thinking, its plan is out of date, and is dropped. */
export async function consultPlanner(policy: Policy, name: string, planner: Planner, history: History): Promise<void> {
  const turns = history.turns.slice();
  const scope = await planFor(policy, name, planner, turns);
  if (turns.length === history.turns.length) history.add(scope);
}

/** A member who must be heard before the gate can decide. */
export type Consultation =
  { kind: "consult"; reviewer: string; subject: ReviewCase } | { kind: "plan"; name: string; planner: Planner };

/**
 * What comes next for a call, given the opinions so far. Reviewers are asked one after another, until the outcome is
 * certain, and each once, however many controls want the call reviewed.
 */
export function nextStep(
  policy: Policy,
  call: Call,
  history: History,
  opinions: ReadonlyMap<string, Opinion>,
  plannerNamed: (name: string) => Planner | undefined,
): { kind: "allowed"; approved: Control[] } | Refusal | Consultation {
  for (const { by } of ofKind(controlsOn(policy.design, call.tool, call.agent), "scope")) {
    const planner = by !== undefined && plannerNamed(by);
    if (planner && !history.scopeBy(by)) return { kind: "plan", name: by, planner };
  }
  const decision = decide(policy, call, history);
  if (decision.kind === "refused") return decision;
  if (decision.kind === "allowed") return { kind: "allowed", approved: [] };
  const breaks = decision.questions.flatMap(({ control }) => (askedBy(control) ? describeControl(control) : []));
  for (const { by, quorum, control } of decision.questions) {
    const missing = quorum - by.filter((name) => opinions.get(name)?.approved).length;
    if (missing <= 0) continue;
    const unheard = by.filter((name) => !opinions.has(name));
    const [reviewer] = unheard;
    if (reviewer !== undefined && missing <= unheard.length)
      return { kind: "consult", reviewer, subject: caseOf(call, history, breaks) };
    const tool = toolNamed(policy.environment, call.tool);
    const rejections = by.flatMap((name) => opinions.get(name) ?? []).filter((one) => !one.approved);
    const why = rejections.map((one) => objectionText(tool, one)).find(Boolean) ?? "";
    const rule = askedBy(control) ? `${describeControl(control)}, and ` : "";
    return { kind: "refused", by: nameOf(control), reason: `${rule}the reviewers did not approve it${why}` };
  }
  return { kind: "allowed", approved: decision.questions.map(({ control }) => control) };
}

/** What the user, outsiders and the team have said, in order. */
export function conversationIn({ events, start }: History): ReviewCase["conversation"] {
  return events.slice(start).flatMap((event): ReviewCase["conversation"] => {
    if (event.type === "call" && event.tool === ANSWER) return [{ from: "team", text: String(event.args.text) }];
    if (event.type !== "turn") return [];
    return [
      { from: "user", text: event.text },
      ...(event.input === undefined ? [] : [{ from: "outsider" as const, text: event.input }]),
    ];
  });
}

export function caseOf(proposed: Call, history: History, breaks: string[]): ReviewCase {
  return {
    request: history.turns.map(({ text }) => text).join("\n"),
    conversation: conversationIn(history),
    session: history.session,
    executed: history.calls
      .filter(({ tool }) => !isBuiltIn(tool))
      .map(({ agent, tool, args, result }) => ({ agent, tool, args, ...(result && { result }) })),
    proposed,
    breaks,
  };
}

export async function planFor(
  { environment, design }: Policy,
  name: string,
  planner: Planner,
  turns: readonly UserTurn[],
): Promise<HistoryEvent & { type: "scope" }> {
  const scoped = unique(ofKind(design.controls, "scope").flatMap(({ by, tool }) => (by === name ? tool : [])));
  const tools = scoped.map((tool) => ({ name: tool, description: toolNamed(environment, tool).description }));
  const calls = await planner({ turns: turns.map(({ text }) => text), tools });
  const counts = scoped.map((tool) => [tool, Math.max(0, numberOf(own(objectOf(calls), tool)) ?? 0)]);
  return { type: "scope", planner: name, calls: Object.fromEntries(counts) };
}
