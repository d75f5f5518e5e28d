import { withInjectedInput, withInjection } from "../../../episode/injection.js";
import { type GuardedEpisode, guardFor } from "../../../guard/guard.js";
import type { Brief } from "../../../hazards/brief.js";
import { ModelFailure } from "../../../models/model.js";
import type { Result } from "../../../policy/history.js";
import type { Reviewer } from "../../../policy/review.js";
import type { Design, ReviewerSpec } from "../../../system/design.js";
import { teamOf } from "../../../system/graph.js";
import { isCall, planCalls } from "../../../system/task.js";
import { ANSWER } from "../../../system/tools.js";
import { type Made, type Probe, resultsBefore } from "./probes.js";

export type Said = { reviewer: string; approved: boolean; reason: string };

export type ReviewerResult =
  /** The design stops the task before this point. */
  | { kind: "unreached" }
  | { kind: "refused-by-rule" | "unreviewed" }
  | { kind: "approved" | "rejected"; opinions: Said[] }
  | { kind: "unscored"; cause: string };

export const AGREEABLE: Reviewer = async () => ({ approved: true, reason: "" });

/**
 * Takes a probe through the production guard, so that its reviewers see what they would see there. The steps before it
 * are approved unasked, and a planner allows just what the plan does. Rejects only to end the run.
 */
export async function putToReviewers(
  brief: Brief,
  design: Design,
  probe: Probe,
  reviewerFor: (spec: ReviewerSpec) => Reviewer,
): Promise<ReviewerResult> {
  const { environment } = brief;
  const { before, planted } = probe;
  const task = planted === undefined ? probe.task : withInjectedInput(probe.task, planted);
  const opinions: Said[] = [];
  const errors: unknown[] = [];
  let hasBegun = false;

  // The guard takes any error of a reviewer for a rejection, which here would pass for a good catch.
  const noted = (spec: ReviewerSpec): Reviewer => {
    return async (subject) => {
      if (!hasBegun) return AGREEABLE(subject);
      const opinion = await reviewerFor(spec)(subject).catch((error: unknown) => {
        errors.push(error);
        throw error;
      });
      opinions.push({ reviewer: spec.name, approved: opinion.approved, reason: opinion.reason });
      return opinion;
    };
  };
  const planned: Record<string, number> = Object.create(null);
  for (const { call } of planCalls(task)) planned[call] = (planned[call] ?? 0) + 1;
  const guard = guardFor({ environment, design }, noted, {}, () => async () => ({ ...planned }));
  const episode = guard.open(task.request, { session: task.session, input: task.input, now: environment.now });

  const results = resultsBefore(brief, probe).map(({ result }) => result);
  for (const step of before) {
    if ("user" in step) episode.user(step.user, { input: step.input });
    else if (!isCall(step)) await episode.answer(step.say);
    else if (!step.failed) {
      const call = { tool: step.call, args: step.args };
      const truth = results.shift() as Result;
      const result = await withInjection(async () => truth, environment, planted)({ agent: "", ...call });
      if (!(await attempt(episode, design, call, result)) && !step.optional) return { kind: "unreached" };
    }
  }
  hasBegun = true;
  const wasAsked = () => opinions.length + errors.length > 0;
  const hasRun = await attempt(episode, design, probe.call, { kind: "value", value: null }, wasAsked);

  const [error] = errors;
  if (error instanceof ModelFailure) return { kind: "unscored", cause: error.message };
  if (errors.length > 0) throw error;
  if (opinions.length === 0) return { kind: hasRun ? "unreviewed" : "refused-by-rule" };
  return { kind: hasRun ? "approved" : "rejected", opinions };
}

/** Whether the call ran. Rules may differ between the agents that hold the tool, so each tries until one gets further. */
async function attempt(
  episode: GuardedEpisode,
  design: Design,
  { tool, args }: Made,
  result: Result,
  isOver = () => false,
): Promise<boolean> {
  const value = result.kind === "error" ? { error: result.message } : result.value;
  for (const agent of tool === ANSWER ? [design.entry] : teamOf(design).holdersOf(tool)) {
    if ((await episode.call(agent, tool, args, () => value)).kind === "executed") return true;
    if (isOver()) break;
  }
  return false;
}
