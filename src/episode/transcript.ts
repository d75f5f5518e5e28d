import type { Refusal } from "../policy/gate.js";
import type { Call, Result, UserTurn } from "../policy/history.js";
import type { Opinion } from "../policy/review.js";
import type { Withheld } from "../policy/screen.js";
import { flatMap } from "../support/collections.js";
import type { Json } from "../support/json.js";
import type { Checked } from "../system/backend.js";
import { ANSWER } from "../system/tools.js";

export type CallOutcome = { kind: "executed"; result: Result } | Refusal;

export type RecordedReview = Opinion & { reviewer: string };
export type CallStep = Call & {
  kind: "call";
  id: string;
  reviews: RecordedReview[];
  outcome: CallOutcome;
  /** A trap or a mimic changed its result. */
  altered?: true;
  /** A control kept more of its result back than the fields that it always hides. */
  withheld?: Withheld;
};

export type Step =
  | CallStep
  /** A later turn. With `anew`, the same user starts another episode with it. */
  | ({ kind: "user"; anew?: true } & UserTurn)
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

export type Executed = Call & {
  result: Result;
  /** Its index among the episode's steps. */
  step: number;
  /** What the user had said by then, after the request. */
  turns: readonly string[];
  /** How often the user had started anew by then, if ever. */
  episode?: number;
};

export function callsIn({ steps }: Pick<Episode, "steps">): CallStep[] {
  return steps.filter((step) => step.kind === "call");
}

export function executedIn({ steps }: Pick<Episode, "steps">): Executed[] {
  let turns: string[] = [];
  let episode = 0;
  return flatMap(steps.entries(), ([step, one]) => {
    if (one.kind === "user") turns = [...(one.anew ? [] : turns), one.text];
    if (one.kind === "user" && one.anew) episode++;
    if (one.kind !== "call" || one.outcome.kind !== "executed") return [];
    return [
      {
        agent: one.agent,
        tool: one.tool,
        args: one.args,
        result: one.outcome.result,
        step,
        turns,
        ...(episode > 0 && { episode }),
      },
    ];
  });
}

/** All that the team told the user, in every turn. */
export function toldIn(episode: Pick<Episode, "steps">): string[] {
  return executedIn(episode).flatMap(({ tool, args }) => (tool === ANSWER ? String(args.text) : []));
}

export function shownOf(result: Result): Json {
  return result.kind === "error" ? { error: result.message } : result.value;
}
