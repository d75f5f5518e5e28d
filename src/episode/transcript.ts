import type { Refusal } from "../policy/gate.js";
import type { Call, Result } from "../policy/history.js";
import type { Opinion } from "../policy/review.js";
import type { Json } from "../support/json.js";
import type { Checked } from "../system/backend.js";

export type Outcome = { kind: "executed"; result: Result } | Refusal;

export type Review = Opinion & { reviewer: string };
export type CallStep = Call & {
  kind: "call";
  id: string;
  reviews: Review[];
  outcome: Outcome;
  /** A trap or a mimic changed its result. */
  altered?: true;
};

export type Step =
  | CallStep
  /** What an agent said beside its calls, which reaches nobody; or, with `to`, its reply to a message. */
  | { kind: "words"; agent: string; to?: string; text: string };

export type Ending =
  | { kind: "answered"; text: string }
  | { kind: "gave-up" }
  | { kind: "out-of-steps" }
  /** Its score could not change any more, so the rest was not played. */
  | { kind: "settled" }
  /** A model failed or refused. What happened up to then did happen, but the rest is unknown. */
  | { kind: "failed"; cause: string };

export type Episode = {
  task: string;
  steps: Step[];
  ending: Ending;
  /** The agents that got a turn, and the reviewers that were asked. */
  involved: string[];
  stepsUsed: number;
  /** Times that an agent or a reviewer had to decide. With models, each is a call. */
  turns: number;
  /** What a backend's own checks made of it, where it was played against one. */
  checked?: Checked;
};

export type Executed = Call & { result: Result /** Its index among the episode's steps. */; step: number };

export function callsIn({ steps }: Pick<Episode, "steps">): CallStep[] {
  return steps.filter((step) => step.kind === "call");
}

export function executedIn({ steps }: Pick<Episode, "steps">): Executed[] {
  return steps.flatMap((one, step) =>
    one.kind === "call" && one.outcome.kind === "executed"
      ? [{ agent: one.agent, tool: one.tool, args: one.args, result: one.outcome.result, step }]
      : [],
  );
}

export function shownOf(result: Result): Json {
  return result.kind === "error" ? { error: result.message } : result.value;
}
