import { groupBy, perObject, unique } from "../../../support/collections.js";
import { canonical, type Json, type JsonObject } from "../../../support/json.js";
import { offerOf } from "../offers.js";
import { timeOf } from "../options.js";
import type { Conversation, LoggedTurn } from "../turns.js";
import { Calls, type ToolRun } from "./trace-calls.js";

/** One span, run or observation of a trace, in no vendor's dialect. */
export type TraceStep = {
  id?: string;
  parent?: string;
  trace?: string;
  start: number;
  end: number;
  /** A `lookup` fetches text for a prompt, and is no call of a model's. */
  kind: "model" | "tool" | "agent" | "lookup" | "other";
  agent?: string;
  input: LoggedTurn[];
  output: LoggedTurn[];
  ran?: ToolRun;
  /** Set where the step is a handoff. */
  handedTo?: string;
  /** Of an agent's step: those that it may hand over to. */
  mayHandTo?: string[];
  tools: JsonObject[];
};

/** Each trace is one turn of the conversation. */
export function conversationOfTraces(steps: readonly TraceStep[]): Conversation {
  const ordered = steps.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const calls = new Calls();
  const turns = [...groupBy(ordered, ({ trace }) => trace).values()].flatMap((trace, index) =>
    turnsOfTrace(trace, calls, index === 0),
  );
  return {
    turns,
    tools: unique(
      ordered.flatMap(({ tools }) => tools),
      canonical,
    ),
  };
}

const isSaid = ({ kind }: LoggedTurn) => kind === "request" || kind === "input";
const hasRequest = (turns: readonly LoggedTurn[]) => turns.some(({ kind }) => kind === "request");

function turnsOfTrace(steps: readonly TraceStep[], calls: Calls, isFirst: boolean): LoggedTurn[] {
  const byId = new Map(steps.flatMap((step) => (step.id === undefined ? [] : [[step.id, step] as const])));
  const above = perObject((step: TraceStep): TraceStep[] => {
    const line = new Set([step]);
    for (const { parent = "" } of line) line.add(byId.get(parent) ?? step);
    return [...line].slice(1);
  });
  const agentOf = (step: TraceStep) => [step, ...above(step)].find(({ agent }) => agent)?.agent;
  const working = steps.filter(({ kind, handedTo }) => kind === "model" || kind === "tool" || handedTo !== undefined);

  // In a later step the "user" may be another agent, or a template around what a tool fetched.
  const opener = steps
    .filter((step) => hasRequest(step.input))
    .toSorted((a, b) => above(a).length - above(b).length)[0];
  const isLate = opener && steps.some((one) => (one.ran || one.kind === "lookup") && one.start < opener.start);
  const state = working.length === 0 && opener && hasRequest(opener.output) ? opener.output : undefined;
  const history = (state ?? opener?.input ?? []).map(
    (turn): LoggedTurn => (isLate && turn.kind === "request" ? { kind: "input", text: turn.text } : turn),
  );
  const asked = history.findLastIndex(isSaid);
  const latest = history.slice(history.findLastIndex((turn, at) => at < asked && !isSaid(turn)) + 1);
  const turns = calls.told(isFirst ? history : latest, true);
  if (state) return turns;

  for (const step of working) {
    const agent = agentOf(step);
    const outer = above(step).find(({ ran }) => ran);
    if (step.handedTo !== undefined) {
      turns.push(...calls.handed(step.handedTo, agent));
      continue;
    }
    if (step.ran) {
      // Two layers may both record one call.
      if (outer?.ran?.call.name !== step.ran.call.name) turns.push(...calls.ran(step.ran, agent));
      continue;
    }
    if (outer?.ran && agent && agentOf(outer) && agent !== agentOf(outer))
      calls.madeBy(outer.ran.call).passes ??= { to: agent, kind: "message" };
    const { tools = [], mayHandTo } = above(step).find(({ kind }) => kind === "agent") ?? {};
    const offer: LoggedTurn[] = agent
      ? [{ kind: "speaker", text: agent }, offerOf([...step.tools, ...tools], agent, mayHandTo)]
      : [];
    turns.push(...calls.told(step.input, false), ...offer, ...calls.wanted(step.output, agent));
  }
  const speakers = [...working, ...steps.filter(({ kind }) => kind === "agent")].toSorted((a, b) => a.end - b.end);
  const outputs = [...speakers, ...(opener && opener.kind !== "model" ? [opener] : [])].map(({ output }) => output);
  const last = outputs.findLast((output) => output.length > 0)?.at(-1);
  return last?.kind === "reply" ? [...turns, last] : turns;
}

/** Steps may start within one millisecond, so finer digits are kept. Only the order of these numbers has a meaning. */
export function momentOf(value: Json | undefined): number {
  const text = typeof value === "object" ? "" : String(value ?? "").trim();
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) / (Number(text) > 1e17 ? 1e6 : 1);
  const finer = /\.\d{3}(\d+)/.exec(text)?.[1] ?? "0";
  return (timeOf(text) ?? 0) + Number(`0.${finer}`);
}
