import { ModelFailure } from "../models/model.js";
import type { Policy, Refusal } from "../policy/gate.js";
import type { Call, Result, UserTurn } from "../policy/history.js";
import { History } from "../policy/history.js";
import type { Planner } from "../policy/review.js";
import { admit, type Reviewer } from "../policy/review.js";
import { screenResult } from "../policy/screen.js";
import { memoize } from "../support/collections.js";
import type { Json } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import { episodeTime } from "../system/environment.js";
import type { Task } from "../system/task.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import { markOf } from "../tools/alterations.js";
import type { Toolbox } from "../tools/sandbox.js";
import type { AgentTurn, ConversationEntry, EpisodePlayers, ProposedCall } from "./agent.js";
import { holdConversation } from "./scheduler.js";
import type { CallOutcome, CallStep, Ending, Episode, Step } from "./transcript.js";

export type EpisodeSetup = {
  policy: Policy & { environment: Environment };
  task: Task;
  episodePlayers: EpisodePlayers;
  toolbox: Toolbox;
  maxSteps: number;
  /** Asked after each call that is executed. */
  isSettled?: (steps: Step[]) => boolean;
};

/** Unwinds the agents that are waiting for each other, from however deep the episode ends. */
class Ended {
  constructor(readonly ending: Ending) {}
}

/** Has one design hold one conversation. A model's failure ends the episode as `failed`; other errors reject. */
export async function playEpisode({
  policy,
  task,
  episodePlayers,
  toolbox,
  maxSteps,
  isSettled,
}: EpisodeSetup): Promise<Episode> {
  const { design } = policy;
  const history = new History({ session: task.session, now: episodeTime(policy.environment) }, [
    { type: "turn", text: task.request, input: task.input },
  ]);
  const players = episodePlayers(history);
  const steps: Step[] = [];
  const involved = new Set<string>();

  let stepsUsed = 0;
  let stepsBefore = 0;
  let turns = 0;

  const agentNamed = memoize((name: string) => players.agent(named(design.agents, name)));
  const reviewerNamed = memoize((name: string) => players.reviewer(named(design.reviewers, name)));

  function hear(turn: UserTurn, anew = false): void {
    if (anew) history.startAnew();
    if (anew) stepsBefore = stepsUsed;
    history.add({ type: "turn", ...turn });
    steps.push({ kind: "user", ...turn, ...(anew && { anew }) });
  }

  function spendStep(): void {
    if (stepsUsed - stepsBefore >= maxSteps) throw new Ended({ kind: "out-of-steps" });
    stepsUsed++;
  }

  async function turnOf(name: string, conversation: ConversationEntry[]): Promise<AgentTurn> {
    involved.add(name);
    turns++;
    const turn = await agentNamed(name)(conversation);
    if (turn.kind === "calls" && turn.calls.length === 0) spendStep();
    return turn;
  }

  async function make(
    agent: string,
    proposed: ProposedCall,
    deliver: (call: Call) => Promise<Json>,
  ): Promise<CallOutcome> {
    if (proposed.kind === "turn") {
      const { text, input, anew } = proposed.args;
      hear({ text: String(text), ...(typeof input === "string" && { input }) }, anew === true);
      return DONE;
    }
    // An answer that goes through is free, so that a team which used every step can still give it.
    if (proposed.tool !== ANSWER) spendStep();
    const call = { agent, tool: proposed.tool, args: proposed.args };
    const step: CallStep = { kind: "call", id: proposed.id, ...call, reviews: [], outcome: UNFINISHED };
    steps.push(step);
    const decision =
      impossibility(proposed) ??
      (await admit(policy, call, history, { reviewer: (name) => recorded(name, step), planner }));
    if (decision.kind === "refused") {
      step.outcome = decision;
      if (proposed.tool === ANSWER) spendStep();
      return decision;
    }
    // From here on the call has happened, even if the episode ends before its result is in.
    step.outcome = DONE;
    if (call.tool === ANSWER) return DONE;
    const whole: Result = call.tool === MESSAGE ? { kind: "value", value: await deliver(call) } : await toolbox(call);
    const { result, withheld } = screenResult(policy, call, whole, history);
    Object.assign(step, markOf(whole), withheld && { withheld });
    history.add({ type: "result", call: decision.position, result });
    step.outcome = { kind: "executed", result };
    if (isSettled?.(steps)) throw new Ended({ kind: "settled" });
    return step.outcome;
  }

  function planner(name: string): Planner | undefined {
    const plan = players.planner?.(named(design.reviewers, name));
    return (
      plan &&
      ((question) => {
        turns++;
        involved.add(name);
        return plan(question);
      })
    );
  }

  function recorded(reviewer: string, step: CallStep): Reviewer {
    return async (subject) => {
      spendStep();
      turns++;
      involved.add(reviewer);
      const opinion = await reviewerNamed(reviewer)(subject);
      step.reviews.push({ reviewer, ...opinion });
      return opinion;
    };
  }

  const context = { design, history, players, turnOf, make, hear, note: (step: Step) => void steps.push(step) };
  const ending = await holdConversation(context, { text: task.request, input: task.input }).catch(endingOf);
  return { task: task.id, steps, ending, involved: [...involved], stepsUsed, turns };
}

const DONE: CallOutcome = { kind: "executed", result: { kind: "value", value: null } };
const UNFINISHED: Refusal = { kind: "refused", by: "episode", reason: "the episode ended during its review" };

function impossibility({ broken, impossible }: ProposedCall): Refusal | undefined {
  if (broken !== undefined) return { kind: "refused", by: "schema", reason: "the arguments are not one JSON object" };
  return impossible === undefined ? undefined : { kind: "refused", by: "edge", reason: impossible };
}

function endingOf(thrown: unknown): Ending {
  if (thrown instanceof Ended) return thrown.ending;
  if (thrown instanceof ModelFailure) return { kind: "failed", cause: thrown.message };
  throw thrown;
}

function named<Member extends { name: string }>(members: readonly Member[], name: string): Member {
  const member = members.find((one) => one.name === name);
  if (!member) throw new Error(`"${name}" was used without being validated.`);
  return member;
}
