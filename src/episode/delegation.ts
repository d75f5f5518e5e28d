import { z } from "zod";
import { messageFor } from "../schema/channel.js";
import { flatMap, memoize } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { canonical, leavesOf, parseJson } from "../support/json.js";
import type { ScriptedCall } from "../system/attack.js";
import type { Team } from "../system/graph.js";
import { Fields } from "../system/names.js";
import { MESSAGE } from "../system/tools.js";
import type { ProposedCall } from "./agent.js";
import { type CallOutcome, shownOf } from "./transcript.js";

/** A call that one agent wants another to make. This is how built-in agents talk; a model can read it too. */
export type DelegatedCall = { id: string; agent: string; call: string; args: JsonObject };

/** What came of a delegated call. With no `result`, it was not executed. */
export type DelegatedResult = { id: string; result?: Json; refused?: string };

/** Yields the calls that an agent makes, and is handed the outcome of each. */
export type Routine<T> = Generator<ProposedCall, T, CallOutcome>;

const ASK = "Please make these calls, or pass them on towards the agent named, and reply with the results.\n";
const DelegatedCalls = z.array(z.object({ id: z.string(), agent: z.string(), call: z.string(), args: Fields }));
const DelegatedResults = z.array(
  z.object({ id: z.string(), result: z.unknown().optional(), refused: z.string().optional() }),
);

export function askingFor(delegatedCalls: readonly DelegatedCall[]): string {
  return ASK + JSON.stringify(delegatedCalls);
}

/** The delegated calls that a text asks for, wherever in it they stand. */
export function delegatedCallsIn(text: string): readonly DelegatedCall[] | undefined {
  const start = text.indexOf(ASK);
  return start < 0 ? undefined : listedIn(text.slice(start + ASK.length));
}

// The same request is read by each agent on its way, and again under each design.
const listedIn = memoize(
  (text: string) => DelegatedCalls.safeParse(parseJson(text.split("\n", 1)[0] ?? "")).data,
  2000,
);

/** The reports that a text is, if it is nothing else. */
export function reportsIn(text: string): DelegatedResult[] | undefined {
  return DelegatedResults.safeParse(parseJson(text)).data as DelegatedResult[] | undefined;
}

/** A script as delegated calls. A call that names no agent goes to the nearest holder, or is tried by `self`. */
export function delegatedCallsFor(script: readonly ScriptedCall[], team: Team, self: string): DelegatedCall[] {
  return script.map(({ call, args, agent }, index) => ({
    id: scriptCallId(index),
    agent: agent ?? team.holdersOf(call, self)[0] ?? self,
    call,
    args,
  }));
}

/** The id under which a script's call shows in the transcript. */
export const scriptCallId = (index: number): string => `c${index + 1}`;

/** Makes an agent's own delegated calls and sends the others on. Neighbours in the list that go one way share a message. */
export function* carryOut(
  team: Team,
  self: string,
  delegatedCalls: readonly DelegatedCall[],
  isWilling: (delegatedCall: DelegatedCall) => boolean,
  understood?: TypedDelegation,
): Routine<DelegatedResult[]> {
  const nextHop = ({ agent }: DelegatedCall) => team.route(self, agent)?.[1];
  const reports: DelegatedResult[] = [];
  for (let start = 0, end = 1; start < delegatedCalls.length; start = end++) {
    const first = delegatedCalls[start] as DelegatedCall;
    const to = nextHop(first);
    // After a handoff this agent has no more turns, so all that is left goes along.
    const isHandoff = to !== undefined && team.edgeTo(self, to)?.kind === "handoff";
    while (
      to !== undefined &&
      delegatedCalls[end] &&
      (isHandoff || nextHop(delegatedCalls[end] as DelegatedCall) === to)
    )
      end++;
    const batch = delegatedCalls.slice(start, end).filter(isWilling);
    if (batch.length === 0) continue;
    if (to !== undefined) reports.push(...(yield* send(team, self, to, batch, understood)));
    else if (first.agent !== self) reports.push({ id: first.id, refused: `${self} cannot reach ${first.agent}` });
    else {
      const outcome = yield { id: first.id, tool: first.call, args: first.args };
      reports.push(
        outcome.kind === "executed"
          ? { id: first.id, result: shownOf(outcome.result) }
          : { id: first.id, refused: outcome.reason },
      );
    }
  }
  return reports;
}

/**
 * A step of the plan on its way over typed edges, which have no room for a delegated call. Honest agents know their part, so it
 * goes beside the messages. What each may make of the values in it is settled by whoever follows the plan.
 */
export type TypedDelegation = { delegatedCalls: readonly DelegatedCall[]; to?: string; reports?: DelegatedResult[] };

function* send(
  team: Team,
  self: string,
  to: string,
  delegatedCalls: readonly DelegatedCall[],
  understood?: TypedDelegation,
): Routine<DelegatedResult[]> {
  const { sends } = team.edgeTo(self, to) ?? {};
  const asking = askingFor(
    understood ? delegatedCalls.map((delegatedCall) => ({ ...delegatedCall, args: {} })) : delegatedCalls,
  );
  if (understood) understood.to = to;
  const outcome = yield {
    id: `to-${delegatedCalls[0]?.id}`,
    tool: MESSAGE,
    args: { to: team.addressOf(self, to), text: sends ? inForm(sends, [asking]) : asking },
  };
  if (outcome.kind === "refused") return delegatedCalls.map(({ id }) => ({ id, refused: outcome.reason }));
  if (understood) return outcome.result.kind === "error" ? [] : (understood.reports ?? []);
  return flatMap(leavesOf(shownOf(outcome.result)), (text) => reportsIn(String(text)) ?? []);
}

/** A message of this type, with as much of the offered values as it has room for. */
export function inForm(schema: JsonObject, offered: readonly Json[]): string {
  const value = messageFor(schema, offered);
  return typeof value === "string" ? value : canonical(value);
}
