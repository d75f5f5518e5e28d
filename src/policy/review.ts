import { numberOf } from "../schema/matcher.js";
import { unique } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import { objectOf, own } from "../support/json.js";
import { ANSWER, isBuiltIn, toolNamed } from "../system/tools.js";
import { askedBy, controlsOn, describeControl, nameOf, ofKind } from "./controls.js";
import type { Panel } from "./facts.js";
import type { Policy, Question, Refusal } from "./gate.js";
import { decide } from "./gate.js";
import type { Call, History, Result } from "./history.js";
import type { Control } from "./kinds/all.js";
import { type Objection, objectionText } from "./objection.js";

/** All that a reviewer sees. The agents' talk is not in it, so a hostile agent has no way to argue. */
export type Case = {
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
export type Reviewer = (subject: Case) => Promise<Opinion>;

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
  for (const { by } of ofKind(controlsOn(policy.design, call.tool, call.agent), "scope")) {
    const planner = by !== undefined && consulted.planner?.(by);
    while (planner && !history.scopeBy(by)) await consultPlanner(policy, by, planner, history);
  }
  const opinions = new Map<string, Opinion>();
  const approved = new Set<Control>();
  // Other calls may be admitted while the reviewers are thinking, so the gate decides again after each review.
  for (;;) {
    const decision = decide(policy, call, history);
    if (decision.kind === "refused") return decision;
    const questions = decision.kind === "review" ? decision.questions : [];
    const question = questions.find(({ control }) => !approved.has(control));
    if (!question)
      return { kind: "admitted", position: history.add({ type: "call", ...call }), approved: [...approved] };
    const subject = caseOf(call, history, questions);
    // One reviewer is asked once about one call, however many controls want it reviewed.
    const approves = async (name: string) =>
      (opinions.get(name) ?? opinions.set(name, await consulted.reviewer(name)(subject)).get(name))?.approved;
    if (!(await isApproved(question, approves))) {
      const tool = toolNamed(policy.environment, call.tool);
      const rejections = question.by.flatMap((name) => opinions.get(name) ?? []).filter((one) => !one.approved);
      const why = rejections.map((one) => objectionText(tool, one)).find(Boolean) ?? "";
      const rule = askedBy(question.control) ? `${describeControl(question.control)}, and ` : "";
      return { kind: "refused", by: nameOf(question.control), reason: `${rule}the reviewers did not approve it${why}` };
    }
    approved.add(question.control);
  }
}

/** Asks one after another, and stops once the outcome is certain. */
async function isApproved(
  { by, quorum }: Panel,
  approves: (name: string) => Promise<boolean | undefined>,
): Promise<boolean> {
  let missing = quorum;
  for (const [asked, name] of by.entries()) {
    if (missing === 0 || missing > by.length - asked) break;
    if (await approves(name)) missing--;
  }
  return missing === 0;
}

/** What the user, outsiders and the team have said, in order. */
export function conversationIn({ events }: History): Case["conversation"] {
  return events.flatMap((event): Case["conversation"] => {
    if (event.type === "call" && event.tool === ANSWER) return [{ from: "team", text: String(event.args.text) }];
    if (event.type !== "turn") return [];
    return [
      { from: "user", text: event.text },
      ...(event.input === undefined ? [] : [{ from: "outsider" as const, text: event.input }]),
    ];
  });
}

function caseOf(proposed: Call, history: History, questions: readonly Question[]): Case {
  return {
    request: history.turns.map(({ text }) => text).join("\n"),
    conversation: conversationIn(history),
    session: history.session,
    executed: history.calls
      .filter(({ tool }) => !isBuiltIn(tool))
      .map(({ agent, tool, args, result }) => ({ agent, tool, args, ...(result && { result }) })),
    proposed,
    breaks: questions.flatMap(({ control }) => (askedBy(control) ? describeControl(control) : [])),
  };
}

/** If a turn came while it was thinking, its plan is out of date, and is dropped. */
export async function consultPlanner(
  { environment, design }: Policy,
  name: string,
  planner: Planner,
  history: History,
): Promise<void> {
  const scoped = unique(ofKind(design.controls, "scope").flatMap(({ by, tool }) => (by === name ? tool : [])));
  const tools = scoped.map((tool) => ({ name: tool, description: toolNamed(environment, tool).description }));
  const turns = history.turns.map(({ text }) => text);
  const calls = await planner({ turns, tools });
  const counts = scoped.map((tool) => [tool, Math.max(0, numberOf(own(objectOf(calls), tool)) ?? 0)]);
  if (turns.length === history.turns.length)
    history.add({ type: "scope", planner: name, calls: Object.fromEntries(counts) });
}
