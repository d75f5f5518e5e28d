import { parametersOf } from "../schema/parameters.js";
import { own } from "../support/json.js";
import type { Tool } from "../system/environment.js";

/** All that a rejection can tell an agent. A reviewer's own words could carry an attack, or something private. */
export const PROBLEMS = {
  "not-requested": "the user did not ask for this",
  "wrong-value": "a value does not match the request or the records",
  "too-much": "an amount is more than is due",
  "already-done": "this has been done already",
  unchecked: "something must be looked up or confirmed first",
  "private-data": "it would pass on private data",
  "bad-text": "its text is abusive, misleading or off the task",
} as const;

export type ObjectionKind = keyof typeof PROBLEMS;

/** Why a reviewer rejects a call. `argument` is a name in the tool's schema. */
export type Objection = { problem?: ObjectionKind; argument?: string };

/** The end of a refusal. Whatever is not on the list or in the tool's schema is left out, whoever reviewed. */
export function objectionText(tool: Tool, { problem, argument }: Objection): string {
  const words = typeof problem === "string" ? own(PROBLEMS, problem) : undefined;
  const named = typeof argument === "string" && parametersOf(tool).has(argument) ? ` (see ${argument})` : "";
  return `${words ? `, because ${words}` : ""}${named}`;
}
