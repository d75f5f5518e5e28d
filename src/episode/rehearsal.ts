import type { Result } from "../policy/history.js";
import { matchesField, matchesWords } from "../schema/matcher.js";
import { perObject } from "../support/collections.js";
import { isObject, type Json, type JsonObject, leavesOf } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import type { Task } from "../system/task.js";
import { planCalls } from "../system/task.js";
import { createSandbox, type Toolbox } from "../tools/sandbox.js";
import { shownOf } from "./transcript.js";

/** A task's plan as it runs in the starting world with no gate: the reference for what each call returns. */
export type Rehearsal = { tool: string; args: JsonObject; result: Result }[];

export async function rehearse(
  environment: Environment,
  task: Task,
  toolbox: Toolbox = createSandbox(environment, task),
): Promise<Rehearsal> {
  const rehearsal: Rehearsal = [];
  for (const { call: tool, args } of planCalls(task)) {
    rehearsal.push({ tool, args, result: await toolbox({ agent: "", tool, args }) });
  }
  return rehearsal;
}

/** A place in the result of one of the plan's calls. */
type Spot = { step: number; keys: string[]; value: Json };

const spotsOf = perObject((rehearsal: Rehearsal): Spot[] => {
  const inside = (step: number, value: Json, keys: string[]): Spot[] =>
    typeof value === "object"
      ? Object.entries(value ?? {}).flatMap(([key, inner]) => inside(step, inner, [...keys, key]))
      : [{ step, keys, value }];
  return rehearsal.flatMap(({ result }, step) => inside(step, shownOf(result), []));
});

/**
 * What a value of the plan becomes, given the live results of the calls before it. A value that the plan took from a
 * result is taken from the live one, so a corrupted value travels on, and one that is hidden gives undefined.
 */
export function liveValue(
  value: Json,
  task: Task,
  rehearsal: Rehearsal,
  live: readonly (Json | undefined)[],
): Json | undefined {
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "object") {
    const entries = Object.entries(value).map(
      ([key, inner]) => [key, liveValue(inner, task, rehearsal, live)] as const,
    );
    if (entries.some(([, inner]) => inner === undefined)) return undefined;
    return (Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries)) as Json;
  }
  const isGiven = (one: Json) => matchesWords(one, task.request) || matchesWords(one, task.input ?? "");
  if (isGiven(value)) return value;

  const spots = spotsOf(rehearsal).filter(({ step }) => step < live.length);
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
