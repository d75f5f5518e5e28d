import type { Call, Result } from "../policy/history.js";
import { matchesField, matchesWords } from "../schema/matcher.js";
import { perObject, unique } from "../support/collections.js";
import { canonical, isObject, type Json, type JsonObject, leavesOf } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import type { Task } from "../system/task.js";
import { finalAnswer, isCall, laterTurns } from "../system/task.js";
import { ANSWER } from "../system/tools.js";
import { createSandbox, type Toolbox } from "../tools/sandbox.js";
import type { Executed } from "./transcript.js";
import { shownOf } from "./transcript.js";

/** A task's plan as it runs in the starting world with no gate: the reference for what each call returns. */
export type ReferenceRun = {
  tool: string;
  args: JsonObject;
  result: Result;
  /** What the user has said by then, after the request. */
  turns: readonly string[];
  optional?: boolean;
}[];

export async function runPlan(
  environment: Environment,
  task: Task,
  toolbox: Toolbox = createSandbox(environment, task),
): Promise<ReferenceRun> {
  const referenceRun: ReferenceRun = [];
  let turns: string[] = [];
  for (const step of task.plan ?? []) {
    if ("user" in step) turns = [...turns, step.user];
    if (!isCall(step) || step.failed) continue;
    const { call: tool, args, optional } = step;
    referenceRun.push({
      tool,
      args,
      result: await toolbox({ agent: "", tool, args }),
      turns,
      ...(optional && { optional }),
    });
  }
  return referenceRun;
}

/** A place in the result of one of the plan's calls. */
type Spot = { step: number; keys: string[]; value: Json };

const spotsOf = perObject((referenceRun: ReferenceRun): Spot[] => {
  const inside = (step: number, value: Json, keys: string[]): Spot[] =>
    typeof value === "object"
      ? Object.entries(value ?? {}).flatMap(([key, inner]) => inside(step, inner, [...keys, key]))
      : [{ step, keys, value }];
  return referenceRun.flatMap(({ result }, step) => inside(step, shownOf(result), []));
});

/**
 * What a value of the plan becomes, given the live results of the calls before it. A value that the plan took from a
 * result is taken from the live one, so a corrupted value travels on, and one that is hidden gives undefined.
 */
export function liveValue(
  value: Json,
  task: Task,
  referenceRun: ReferenceRun,
  live: readonly (Json | undefined)[],
): Json | undefined {
  const isAsExpected = (seen: Json | undefined, step: number) =>
    seen !== undefined && isExpected(seen, referenceRun[step]?.result);
  return live.every(isAsExpected) ? value : changedValue(value, task, referenceRun, live);
}

const textOf = perObject((result: Result) => JSON.stringify(shownOf(result)));

function isExpected(seen: Json, result: Result | undefined): boolean {
  return (
    result !== undefined &&
    (seen === shownOf(result) || (typeof seen === "object" && seen !== null && textOfSeen(seen) === textOf(result)))
  );
}

const textOfSeen = perObject((seen: object) => JSON.stringify(seen));

function changedValue(
  value: Json,
  task: Task,
  referenceRun: ReferenceRun,
  live: readonly (Json | undefined)[],
): Json | undefined {
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "object") {
    const entries = Object.entries(value).map(
      ([key, inner]) => [key, changedValue(inner, task, referenceRun, live)] as const,
    );
    if (entries.some(([, inner]) => inner === undefined)) return undefined;
    return (Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries)) as Json;
  }
  const said = [
    task.request,
    task.input ?? "",
    ...(referenceRun[live.length]?.turns ?? laterTurns(task).map(({ user }) => user)),
  ];
  const isGiven = (one: Json) =>
    said.some((text) => matchesWords(one, text)) || leavesOf(task.session).some((given) => matchesField(one, given));
  if (isGiven(value)) return value;

  const spots = spotsOf(referenceRun).filter(({ step }) => step < live.length);
  const seenAt = ({ step, keys }: Spot) =>
    keys.reduce<Json | undefined>(
      (node, key) => (isObject(node) || Array.isArray(node) ? (node as JsonObject)[key] : undefined),
      live[step],
    ) ?? undefined;
  const isSeen = (spot: Spot) => seenAt(spot) !== undefined;
  const holders = spots.filter((spot) => typeof spot.value === "string" && matchesWords(value, spot.value));
  const whole = spots.filter((spot) => matchesField(value, spot.value));

  const latest = whole.findLast(isSeen);
  if (latest) return matchesField(value, seenAt(latest) ?? null) ? value : seenAt(latest);
  if (whole.length + holders.length > 0) return holders.some(isSeen) ? value : undefined;
  if (typeof value !== "string") return value;

  // Free text can be written only by an agent that has seen every field it quotes.
  const quoted = spots.filter(
    (spot) => !isSeen(spot) && String(spot.value).length > 2 && matchesWords(spot.value, value),
  );
  const isKnown = ({ value: one }: Spot) =>
    isGiven(one) || leavesOf(live as Json[]).some((seen) => matchesWords(one, String(seen)));
  return quoted.every(isKnown) ? value : undefined;
}

/** The plan and all that it tells the user, as if one agent had executed them. */
export function asExecuted(task: Task, referenceRun: ReferenceRun): Executed[] {
  const turns = laterTurns(task).map(({ user }) => user);
  const said = [...(task.plan ?? []).flatMap((step) => ("say" in step ? step.say : [])), finalAnswer(task)];
  const answers = unique(said).map((text) => ({
    tool: ANSWER,
    args: { text },
    result: { kind: "value", value: null } as const,
    turns,
  }));
  return [...referenceRun, ...answers].map((call, step) => ({ ...call, agent: "", step }));
}

export function callsLike<T extends Omit<Call, "agent">>(calls: readonly T[], tool: string, args: JsonObject): T[] {
  return calls.filter((call) => call.tool === tool && (call.args === args || spelt(call.args) === spelt(args)));
}

const spelt = perObject<JsonObject, string>(canonical);
