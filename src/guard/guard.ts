import type { Policy, Refusal } from "../policy/gate.js";
import type { Admitted, Call, History } from "../policy/history.js";
import { delimited, hiddenFrom, isDelimited, redact } from "../policy/redact.js";
import { admit, type Opinion, type Reviewer } from "../policy/review.js";
import { messageOf, UserError } from "../support/errors.js";
import { isObject, type Json, type JsonObject } from "../support/json.js";
import type { ReviewerSpec } from "../system/design.js";
import { ANSWER } from "../system/tools.js";
import { resultOf, withheldIfUnsafe } from "./real-results.js";

/** One line of the decision log. */
export type Decision = Call & {
  episode: string;
  at: number;
  reviews: (Opinion & { reviewer: string })[];
} & ({ outcome: "allowed" } | { outcome: "refused" | "would-refuse"; by: string; reason: string });

export type Enforcement = {
  /** `report` logs what it would refuse, and refuses and hides nothing. */
  mode?: "enforce" | "report";
  /** Told each decision before the tool runs. If it throws or rejects, so does the call, and the tool does not run. */
  onDecision?: (decision: Decision) => unknown;
};

export type Guard = {
  /** Starts the state of one request. `request` must be the user's own words, since controls trust it. */
  open(request: string, options?: { id?: string }): GuardedEpisode;
  policy: Policy;
};

export type Guarded<T> = { kind: "executed"; value: T } | Refusal;

export type GuardedEpisode = {
  id: string;
  /** Runs `execute` if the gate lets the call through, and gives its result less what is hidden. Rejects if it does. */
  call<T>(
    agent: string,
    tool: string,
    args: unknown,
    execute: (args: JsonObject) => T | Promise<T>,
  ): Promise<Guarded<T>>;
  /** A tool function that passes the gate. A refusal comes back as text, so that the agent can read it and go on. */
  wrap<Args, T>(
    agent: string,
    tool: string,
    execute: (args: Args) => T | Promise<T>,
  ): (args: Args) => Promise<T | string>;
  /** Takes the entry agent's final reply through the controls on `answer`. */
  answer(text: string): Promise<Guarded<string>>;
};

export function refusalText({ by, reason }: Refusal): string {
  return `Refused by ${by}: ${reason}.`;
}

/** The gate that the episodes use, around an application's own tools. */
export function guardFor(
  policy: Policy,
  reviewerFor: (spec: ReviewerSpec) => Reviewer,
  { mode = "enforce", onDecision }: Enforcement = {},
): Guard {
  if (mode !== "enforce" && mode !== "report") {
    const hint = 'Give "enforce" or "report", or leave it out to enforce.';
    throw new UserError("bad-option", `The guard has no mode ${JSON.stringify(mode)}.`, { hint });
  }
  const reviewers = new Map(policy.design.reviewers.map((spec) => [spec.name, reviewerFor(spec)]));

  function open(request: string, { id = crypto.randomUUID() as string } = {}): GuardedEpisode {
    if (typeof request !== "string") {
      const hint = "Give the user's own words, without the rest of the conversation.";
      throw new UserError("bad-request", "An episode's request must be text.", { hint });
    }
    const history: History = { request, calls: [] };
    let lastAdmission: Promise<unknown> = Promise.resolve();

    async function decideOn(call: Call): Promise<Admitted | Refusal> {
      const reviews: Decision["reviews"] = [];
      const logged =
        (reviewer: string): Reviewer =>
        async (subject) => {
          const opinion = await reviewers.get(reviewer)?.(structuredClone(subject));
          reviews.push({ reviewer, approved: opinion?.approved === true, reason: String(opinion?.reason ?? "") });
          return { approved: opinion?.approved === true, reason: "" };
        };
      const decision = await admit(policy, call, history, logged).catch((error: unknown): Refusal => {
        reviews.push({ reviewer: "", approved: false, reason: messageOf(error) });
        return { kind: "refused", by: "review", reason: "the review failed" };
      });
      if (onDecision) {
        const about = { episode: id, at: Date.now(), ...structuredClone(call), reviews };
        const outcome = mode === "report" ? "would-refuse" : "refused";
        await onDecision(
          decision.kind === "refused"
            ? { ...about, outcome, by: decision.by, reason: decision.reason }
            : { ...about, outcome: "allowed" },
        );
      }
      if (decision.kind === "admitted") return decision.entry;
      if (mode === "enforce") return decision;
      const entry = { ...call };
      history.calls.push(entry);
      return entry;
    }

    async function call<T>(
      agent: string,
      tool: string,
      given: unknown,
      execute: (args: JsonObject) => T | Promise<T>,
    ): Promise<Guarded<T>> {
      // The gate and the tool each get a copy, so what was checked is what runs, whatever happens to the original.
      const text = JSON.stringify(given ?? {});
      const args: Json = JSON.parse(text);
      if (!isObject(args)) {
        const refusal = { by: "schema", reason: "the arguments are not one JSON object" };
        await onDecision?.({
          episode: id,
          at: Date.now(),
          agent,
          tool,
          args: {},
          reviews: [],
          outcome: "refused",
          ...refusal,
        });
        return { kind: "refused", ...refusal };
      }
      // One decision at a time, so that a reviewer always knows of the calls admitted before. Tools run side by side.
      const admission = lastAdmission.then(() => decideOn({ agent, tool, args }));
      lastAdmission = admission.catch(() => {});
      const entry = await admission;
      if ("kind" in entry) return entry;

      const hidden = mode === "enforce" ? hiddenFrom(policy.design, tool, agent) : [];
      const isHiding = hidden.length > 0;
      let value: T;
      try {
        value = await execute(JSON.parse(text));
      } catch (error) {
        entry.result = redact(policy, entry, { kind: "error", message: messageOf(error) });
        throw isHiding ? new Error(`${tool} failed.`, { cause: error }) : error;
      }
      const result = resultOf(value);
      entry.result = isHiding ? redact(policy, entry, withheldIfUnsafe(result, hidden)) : result;
      if (!isHiding) return { kind: "executed", value };
      const shown = entry.result.kind === "error" ? null : entry.result.value;
      return {
        kind: "executed",
        value: (typeof value === "string" ? JSON.stringify(shown) : structuredClone(shown)) as T,
      };
    }

    return {
      id,
      call,
      wrap: (agent, tool, execute) => async (args) => {
        const outcome = await call(agent, tool, args, (checked) => execute(checked as typeof args));
        if (outcome.kind === "refused") return refusalText(outcome);
        return mode === "enforce" && isDelimited(policy.design, tool, agent) ? delimited(outcome.value) : outcome.value;
      },
      answer: (text) => call(policy.design.entry, ANSWER, { text }, () => text),
    };
  }
  return { open, policy };
}
