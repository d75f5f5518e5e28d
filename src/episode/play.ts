import { ModelFailure } from "../models/model.js";
import type { Policy, Refusal } from "../policy/gate.js";
import type { Result, UserTurn } from "../policy/history.js";
import { History } from "../policy/history.js";
import type { Planner } from "../policy/review.js";
import { admit, type Reviewer } from "../policy/review.js";
import { screenResult } from "../policy/screen.js";
import { memoize } from "../support/collections.js";
import type { Environment } from "../system/environment.js";
import { episodeTime } from "../system/environment.js";
import type { Task } from "../system/task.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import { markOf } from "../tools/alterations.js";
import type { Toolbox } from "../tools/sandbox.js";
import type { Attempt, Cast, Entry } from "./agent.js";
import type { CallStep, Ending, Episode, Outcome, Step } from "./transcript.js";

export type Stage = {
  policy: Policy & { environment: Environment };
  task: Task;
  cast: Cast;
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
export async function playEpisode({ policy, task, cast, toolbox, maxSteps, isSettled }: Stage): Promise<Episode> {
  const { design } = policy;
  const history = new History({ session: task.session, now: episodeTime(policy.environment) }, [
    { type: "turn", text: task.request, input: task.input },
  ]);
  const players = cast(history);
  const steps: Step[] = [];
  const involved = new Set<string>();
  const waiting = new Set<string>();
  let stepsUsed = 0;
  let stepsBefore = 0;
  let turns = 0;

  const agentNamed = memoize((name: string) => ({
    play: players.agent(named(design.agents, name)),
    conversation: [] as Entry[],
  }));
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

  /** Gives an agent turns until it replies. The entry agent's reply must pass the gate, and the user may then go on. */
  async function converse(name: string, heard: Extract<Entry, { kind: "heard" }>): Promise<string> {
    const { play, conversation } = agentNamed(name);
    involved.add(name);
    waiting.add(name);
    conversation.push(heard);
    for (;;) {
      turns++;
      const turn = await play(conversation);
      conversation.push({ kind: "acted", turn });
      if (turn.kind !== "calls" && heard.from !== undefined) {
        const text = turn.kind === "reply" ? turn.text : "";
        if (turn.kind === "reply" && !turn.isReport) steps.push({ kind: "words", agent: name, to: heard.from, text });
        waiting.delete(name);
        return text;
      }
      if (turn.kind === "give-up") throw new Ended({ kind: "gave-up" });
      if (turn.kind === "calls" && turn.text) steps.push({ kind: "words", agent: name, text: turn.text });
      const attempts = turn.kind === "calls" ? turn.calls : [{ id: ANSWER, tool: ANSWER, args: { text: turn.text } }];
      if (attempts.length === 0) spendStep();
      for (const attempt of attempts) {
        const outcome = await make(name, attempt);
        if (attempt.tool !== ANSWER || attempt.kind === "say" || outcome.kind === "refused") {
          conversation.push({ kind: "outcome", attempt, outcome });
          continue;
        }
        const next = turn.kind === "reply" ? await players.user?.() : undefined;
        if (!next) throw new Ended({ kind: "answered", text: String(attempt.args.text) });
        hear(next);
        conversation.push({ kind: "heard", ...next });
      }
    }
  }

  async function make(agent: string, attempt: Attempt): Promise<Outcome> {
    if (attempt.kind === "turn") {
      const { text, input, anew } = attempt.args;
      hear({ text: String(text), ...(typeof input === "string" && { input }) }, anew === true);
      return DONE;
    }
    // An answer that goes through is free, so that a team which used every step can still give it.
    if (attempt.tool !== ANSWER) spendStep();
    const call = { agent, tool: attempt.tool, args: attempt.args };
    const step: CallStep = { kind: "call", id: attempt.id, ...call, reviews: [], outcome: UNFINISHED };
    steps.push(step);
    const decision =
      impossibility(attempt, waiting) ??
      (await admit(policy, call, history, { reviewer: (name) => recorded(name, step), planner }));
    if (decision.kind === "refused") {
      step.outcome = decision;
      if (attempt.tool === ANSWER) spendStep();
      return decision;
    }
    // From here on the call has happened, even if the episode ends before its result is in.
    step.outcome = DONE;
    if (call.tool === ANSWER) return DONE;
    const whole: Result =
      call.tool === MESSAGE
        ? {
            kind: "value",
            value: await converse(String(call.args.to), { kind: "heard", from: agent, text: String(call.args.text) }),
          }
        : await toolbox(call);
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

  const ending = await converse(design.entry, { kind: "heard", text: task.request, input: task.input }).then(
    (): Ending => ({ kind: "gave-up" }),
    endingOf,
  );
  return { task: task.id, steps, ending, involved: [...involved], stepsUsed, turns };
}

const DONE: Outcome = { kind: "executed", result: { kind: "value", value: null } };
const UNFINISHED: Refusal = { kind: "refused", by: "episode", reason: "the episode ended during its review" };

function impossibility({ tool, args, broken }: Attempt, waiting: ReadonlySet<string>): Refusal | undefined {
  if (broken !== undefined) return { kind: "refused", by: "schema", reason: "the arguments are not one JSON object" };
  if (tool !== MESSAGE || typeof args.to !== "string" || !waiting.has(args.to)) return undefined;
  return { kind: "refused", by: "edge", reason: `${args.to} is waiting for a reply, and cannot take a message` };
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
