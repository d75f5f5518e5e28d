import type { UserTurn } from "../policy/history.js";
import { UserError } from "../support/errors.js";
import { plainOf } from "../support/exact-numbers.js";
import type { JsonObject } from "../support/json.js";
import { isObject } from "../support/json.js";
import { clockOf } from "../system/environment.js";

/** What the host gives an episode, checked, since a mistake here would make a control trust the wrong thing. */

export function turnOf(text: unknown, input: unknown): UserTurn {
  if (typeof text !== "string") {
    const hint = "Give the user's own words, without the rest of the conversation.";
    throw new UserError("bad-request", "An episode's request, and each later turn, must be text.", { hint });
  }
  if (input === undefined || typeof input === "string") return { text, input };
  throw new UserError("bad-option", "`input` must be text.", {
    hint: "Give what the outsider wrote, or leave it out.",
  });
}

/** A copy, so that what the host vouched for stays as it was. A value that is missing matches nothing. */
export function sessionOf(session: unknown = {}): JsonObject {
  const entries = isObject(session)
    ? Object.entries(session).filter(([, value]) => value !== undefined && value !== null)
    : undefined;
  const isPlain = (value: unknown) =>
    ["string", "boolean", "bigint"].includes(typeof value) ||
    (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  if (entries?.every(([, value]) => [value].flat().every(isPlain)))
    return JSON.parse(plainOf(Object.fromEntries(entries)).text);
  const hint =
    'Give each name a text, a number, a boolean or a list of them, such as { customer: "C-1" }. A number beyond 2^53 must be text or a BigInt.';
  throw new UserError("bad-option", "This is no session.", { hint });
}

export function timeOf(now: Date | string | number | undefined): Date | undefined {
  const time = typeof now === "string" || now === undefined ? clockOf({ now }) : new Date(now);
  if (!Number.isNaN(time?.getTime())) return time;
  throw new UserError("bad-option", `"${now}" is no time.`, {
    hint: "Give a Date, or text such as 2030-01-31T09:00:00Z.",
  });
}
