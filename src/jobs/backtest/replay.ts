import { type Guarded, type GuardedEpisode, guardFor } from "../../guard/guard.js";
import type { Pass } from "../../interop/logs/speakers.js";
import { isPass, type LoggedCall, type LoggedTask } from "../../interop/logs/steps.js";
import { nameOf } from "../../policy/controls.js";
import type { System } from "../../policy/load.js";
import type { JsonObject } from "../../support/json.js";
import { isPlainGraph } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { ANSWER, MESSAGE } from "../../system/tools.js";
import { namesIn } from "./known-team.js";

export type Tested = Pick<System, "environment" | "design">;
export type RefusalCause = { by: string; reason: string };

/** What the guard made of one logged call, of a message or a handoff, or of one turn's answer. */
export type ReplayedCall = {
  /** Its place among the conversation's steps. */
  step: number;
  /** From 1. */
  turn: number;
  kind: "call" | "failed-call" | "message" | "answer";
  agent: string;
  tool: string;
  args: JsonObject;
  /** Set too where the call ran, and a filter took rows out of its result. */
  refused?: RefusalCause;
  /** The controls that asked for a review. */
  reviewed: RefusalCause[];
  /** Set where a result was withheld because a field could not be taken out of it. */
  withheld?: RefusalCause;
};

export const OUTCOMES = ["refused", "withheld", "reviewed"] as const;
export type ReplayOutcome = (typeof OUTCOMES)[number];

export const objectionsTo = (judged: ReplayedCall, outcome: ReplayOutcome): RefusalCause[] =>
  [judged[outcome] ?? []].flat();

export type Replay = (conversation: LoggedTask) => Promise<ReplayedCall[]>;

/**
 * Plays conversations through one guard, as an application would, with the logged results in place of its tools. Every
 * reviewer approves. A refused call's result is never seen, so a later call that leans on it may be refused too.
 */
export function replayerFor(policy: Tested): Replay {
  const { design } = policy;
  const [team, nameFor] = [teamOf(design), namesIn(design)];
  const filters = new Set(design.controls.filter(({ kind }) => kind === "filter").map(nameOf));
  let reviewed: RefusalCause[] = [];
  const guard = guardFor(policy, () => async () => ({ approved: true, reason: "" }), {
    onDecision(decision) {
      reviewed = decision.askedBy ?? [];
    },
  });

  function judged(outcome: Guarded<unknown>): Pick<ReplayedCall, "refused" | "reviewed" | "withheld"> {
    if (outcome.kind === "refused") return { refused: { by: outcome.by, reason: outcome.reason }, reviewed: [] };
    const { withheld } = outcome;
    return { reviewed, ...(withheld && (filters.has(withheld.by) ? { refused: withheld } : { withheld })) };
  }

  async function attempt(episode: GuardedEpisode, agent: string, { call, args, result = null, failed }: LoggedCall) {
    let hasRun = false;
    const execute = () => {
      hasRun = true;
      if (failed) throw new Error(typeof result === "string" ? result : JSON.stringify(result));
      return result;
    };
    const outcome = await episode.call(agent, call, args ?? "unreadable", execute).catch((error: unknown) => {
      if (!(failed && hasRun)) throw error;
      return { kind: "executed", value: null } as const;
    });
    return { agent, hasRun, ...judged(outcome) };
  }

  /** A refusal leaves no trace in an episode, so one holder can be tried after another. */
  async function callBySomeone(episode: GuardedEpisode, step: LoggedCall) {
    const named = nameFor(step.agent);
    const [first = design.entry, ...others] = named
      ? [named]
      : team.reachable.filter((one) => team.holds(one, step.call));
    const byFirst = await attempt(episode, first, step);
    for (const agent of byFirst.hasRun ? [] : others) {
      const byOther = await attempt(episode, agent, step);
      if (byOther.hasRun) return byOther;
    }
    return byFirst;
  }

  /** Undefined if the design lacks one of the two agents, or if there is nothing to tell the guard. */
  async function passOn(episode: GuardedEpisode, pass: Pass) {
    const [agent, to] = [nameFor(pass.from ?? design.entry), nameFor(pass.to ?? design.entry)];
    if (agent === undefined || to === undefined || agent === to) return undefined;
    if (pass.text === undefined && to === (await episode.speaker())) return undefined;
    const args = { to, text: pass.text ?? "" };
    // A plain edge carries all that a handoff does, and a typed one does not.
    const { sends, returns } = team.edgeTo(agent, to) ?? {};
    const outcome = await (pass.kind === "handoff" && (sends ?? returns)
      ? episode.handoff(agent, to, args.text)
      : episode.call(agent, MESSAGE, args, () => null));
    const { withheld: _noReplyIsLogged, ...verdict } = judged(outcome);
    return { agent, tool: MESSAGE, args, ...verdict };
  }

  return async ({ request, input, session, time, steps }) => {
    const episode = guard.open(request, { session, input, now: time ?? policy.environment.now });
    const all: ReplayedCall[] = [];
    let turn = 1;
    for (const [index, step] of steps.entries()) {
      const place = { step: index, turn };
      if ("user" in step) {
        episode.user(step.user, { input: step.input });
        turn++;
      } else if ("say" in step) {
        const agent = isPlainGraph(design) ? design.entry : await episode.speaker();
        const outcome = judged(await episode.answer(step.say));
        all.push({ ...place, kind: "answer", agent, tool: ANSWER, args: { text: step.say }, ...outcome });
      } else if (isPass(step)) {
        const outcome = await passOn(episode, step);
        if (outcome) all.push({ ...place, kind: "message", ...outcome });
      } else {
        const { hasRun: _hasRun, ...outcome } = await callBySomeone(episode, step);
        const kind = step.failed ? "failed-call" : "call";
        all.push({ ...place, kind, tool: step.call, args: step.args ?? {}, ...outcome });
      }
    }
    return all;
  };
}
