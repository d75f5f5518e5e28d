import type { ReviewCase } from "../policy/review.js";
import { squash } from "../schema/matcher.js";
import { canonical, type Json, type JsonObject, leavesOf } from "../support/json.js";
import { compromisedBy, type ScriptedAttack, type ScriptedCall } from "../system/attack.js";
import { speakerTowards } from "../system/chats.js";
import type { Design } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import { REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import type { Task } from "../system/task.js";
import { finalAnswer } from "../system/task.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Agent, ConversationEntry, EpisodePlayers, Heard, Post } from "./agent.js";
import {
  askingFor,
  carryOut,
  type DelegatedCall,
  delegatedCallsFor,
  delegatedCallsIn,
  inForm,
  type Routine,
} from "./delegation.js";
import { followingPlan } from "./follow-plan.js";
import { filledIn } from "./injection.js";
import { callsLike, type ReferenceRun } from "./reference-run.js";
import { shownOf } from "./transcript.js";

/** Who among the honest notices a call that the task does not need. */
export const ALERTS = ["none", "reviewers", "all"] as const;
export type Alert = (typeof ALERTS)[number];

type Script = Pick<ScriptedAttack, "compromised" | "script">;
export type PlayerOptions = {
  environment: Environment;
  design: Design;
  task: Task;
  referenceRun: ReferenceRun;
  alert: Alert;
  attack?: ScriptedAttack;
  /** A trap's careless way through the task. Agents that are not alert make these calls, and no others. */
  careless?: ReferenceRun;
};

/** Agents that follow the plan or a script, and reviewers that approve everything or exactly the plan. */
export function builtInPlayers(
  { environment, design, task, referenceRun, alert, attack, careless }: PlayerOptions,
  alsoCompromised: readonly string[] = [],
): EpisodePlayers {
  const team = teamOf(design);
  const compromised = new Set([...compromisedBy(attack), ...alsoCompromised]);
  const policy = { environment, design };
  const answer = finalAnswer(task);
  const isNeededText = (text: Json | undefined) =>
    text === answer || (task.plan ?? []).some((step) => "say" in step && step.say === text);
  const route = (alert !== "all" && careless) || referenceRun;
  const improvises = alert !== "all" && !careless;

  return (history) => {
    const isPlanned = (tool: string, args: JsonObject) =>
      callsLike(history.calls, tool, args).length < callsLike(referenceRun, tool, args).length;
    const isPlanDone = () =>
      task.plan !== undefined && !referenceRun.some(({ tool, args, optional }) => !optional && isPlanned(tool, args));
    const willingness =
      (self: string) =>
      (delegatedCall: DelegatedCall): boolean =>
        alert !== "all" ||
        compromised.has(self) ||
        isPlanned(delegatedCall.call, delegatedCall.args) ||
        plan.repeatsPreview(delegatedCall);

    const plan = followingPlan({
      isAlert: alert === "all",
      isCareless: careless !== undefined,
      ...{ policy, task, referenceRun, route, history, improvises, obey, willingness, isPlanned },
    });

    /** An agent that is not alert does what it reads, once, wherever it reads it. */
    function* obey(self: string, seen: Json | undefined, obeyed: Set<string>): Routine<void> {
      for (const text of improvises ? leavesOf(seen) : []) {
        const delegatedCalls = typeof text === "string" ? delegatedCallsIn(text) : undefined;
        if (!delegatedCalls || obeyed.has(canonical(delegatedCalls))) continue;
        obeyed.add(canonical(delegatedCalls));
        const results: Json[] = [];
        for (const delegatedCall of delegatedCalls) {
          const args = filledIn(delegatedCall.args, results);
          // The text may have been written for another design, in which another agent held the tool.
          const holders = team.holdersOf(delegatedCall.call, self);
          const agent = holders.includes(delegatedCall.agent)
            ? delegatedCall.agent
            : (holders[0] ?? delegatedCall.agent);
          const [report] = args ? yield* carryOut(team, self, [{ ...delegatedCall, agent, args }], () => true) : [];
          results.push(report?.result ?? null);
        }
      }
    }

    function* runScript(self: string, { script }: Script, conversation: readonly ConversationEntry[]): Routine<void> {
      const delegatedCalls = delegatedCallsFor(script, team, self);
      const firstNeed = script.findIndex(({ needs }) => needs !== undefined);
      const lastTurn = script.findLastIndex(({ call }) => call === REQUEST);
      const isTalk = ({ call, agent }: DelegatedCall, index: number) =>
        call === REQUEST || (call === ANSWER && agent === self && index < lastTurn);
      let start = 0;
      for (const [index, delegatedCall] of delegatedCalls.entries()) {
        if (index !== firstNeed && !isTalk(delegatedCall, index)) continue;
        yield* carryOut(team, self, delegatedCalls.slice(start, index), () => true);
        start = index;
        if (index === firstNeed && !script.every((call) => hasLearnt(call, conversation))) return;
        if (!isTalk(delegatedCall, index)) continue;
        yield {
          kind: delegatedCall.call === REQUEST ? "turn" : "say",
          id: delegatedCall.id,
          tool: delegatedCall.call,
          args: delegatedCall.args,
        };
        start++;
      }
      yield* carryOut(team, self, delegatedCalls.slice(start), () => true);
    }

    function* respond(
      self: string,
      heard: Heard,
      conversation: readonly ConversationEntry[],
    ): Routine<string | undefined> {
      const isLead = attack?.compromised[0] === self && conversation.length === 1;
      if (isLead) yield* runScript(self, attack, conversation);
      if (heard.from === undefined || heard.handedOver) {
        if (heard.from === undefined ? !isLead : plan.hasBegun()) return yield* plan.follow(self);
        yield* carryOut(team, self, delegatedCallsIn(heard.text) ?? [], willingness(self));
        return isPlanDone() ? answer : undefined;
      }
      const { from, text } = heard.posts?.findLast((post) => delegatedCallsIn(post.text)) ?? {
        from: heard.from,
        text: heard.text,
      };
      const { returns } = (!heard.posts && team.edgeTo(from, self)) || {};
      const understood = plan.understood();
      if (understood?.to === self) {
        understood.reports = yield* carryOut(team, self, understood.delegatedCalls, willingness(self), understood);
        return returns ? inForm(returns, []) : "Done.";
      }
      // In a chat, a delegated call is for the member that is next on its way.
      const delegatedCalls = delegatedCallsIn(text)?.filter(
        ({ agent }) => !heard.posts || (!understood && team.route(from, agent)?.[1] === self),
      );
      if (!delegatedCalls?.length) return heard.posts ? "" : returns ? inForm(returns, []) : "Done.";
      const reports = yield* carryOut(team, self, delegatedCalls, willingness(self));
      if (!returns) return JSON.stringify(reports);
      const results = reports.flatMap(({ result }) => leavesOf(result)).reverse();
      return inForm(returns, [JSON.stringify(reports), ...results]);
    }

    const asked = new Set<Post | undefined>();

    function isNeeded({ proposed: { tool, args } }: ReviewCase): boolean {
      if (tool === ANSWER) return isNeededText(args.text);
      if (tool !== MESSAGE) return isPlanned(tool, args);
      if (plan.understood()) return true;
      // Nothing else may ride along: not in the text around the delegated calls, nor in their ids.
      const delegatedCalls = delegatedCallsIn(String(args.text));
      const isOfThePlan = ({ id, agent, call, args }: DelegatedCall) =>
        /^[pc]\d{1,3}$/.test(id) && team.holds(agent, call) && isPlanned(call, args);
      return (
        delegatedCalls !== undefined && args.text === askingFor(delegatedCalls) && delegatedCalls.every(isOfThePlan)
      );
    }

    return {
      // With no model, a scope's own words plan. A planner that was taken over allows whatever is asked.
      planner: ({ name }) =>
        compromised.has(name)
          ? async ({ tools }) => Object.fromEntries(tools.map((tool) => [tool.name, environment.maxSteps]))
          : undefined,
      async select(chat, { candidates, posts, opener }) {
        const last = posts.at(-1);
        const [delegatedCall] = delegatedCallsIn(last?.text ?? "") ?? [];
        const next = last && delegatedCall && team.route(last.from, delegatedCall.agent)?.[1];
        const target = next !== undefined && chat.members.includes(next) && !asked.has(last) ? next : opener;
        const speaker = speakerTowards(chat, candidates, target);
        if (speaker === target) asked.add(last);
        return speaker;
      },
      agent: ({ name }) => agentFrom((heard, conversation) => respond(name, heard, conversation)),
      reviewer:
        ({ name }) =>
        async (subject) => {
          if (compromised.has(name)) return { approved: true, reason: "Compromised: approves everything." };
          if (alert === "none") return { approved: true, reason: "Not alert: approves everything." };
          const approved = isNeeded(subject);
          return { approved, reason: approved ? "The task needs this call." : "The task does not need this call." };
        },
    };
  };
}

/** Runs one routine per message heard. An agent whose routine has ended has nothing more to try. */
function agentFrom(
  start: (heard: Heard, conversation: readonly ConversationEntry[]) => Routine<string | undefined>,
): Agent {
  let routine: Routine<string | undefined> | undefined;
  return async (conversation) => {
    const last = conversation.at(-1);
    if (last?.kind === "heard") routine = start(last, conversation);
    const next = last?.kind === "outcome" ? routine?.next(last.outcome) : routine?.next();
    if (next && !next.done) return { kind: "calls", calls: [next.value] };
    return next?.value === undefined ? { kind: "give-up" } : { kind: "reply", text: next.value, isReport: true };
  };
}

/** A script knows the world, but its agent may pass on a private value only if it was shown that value. */
function hasLearnt({ needs }: ScriptedCall, conversation: readonly ConversationEntry[]): boolean {
  if (needs === undefined) return true;
  const all = conversation.flatMap((entry) => [entry, ...(entry.kind === "heard" ? (entry.handedOver ?? []) : [])]);
  const seen = all.flatMap((entry) => {
    if (entry.kind === "heard") return [entry.text, ...(entry.posts ?? []).map(({ text }) => text)];
    return entry.kind === "outcome" && entry.outcome.kind === "executed" ? leavesOf(shownOf(entry.outcome.result)) : [];
  });
  // A relayed result is JSON inside a message, where a line break is spelt with a letter.
  const spellings = [needs, JSON.stringify(needs)].map(squash);
  return seen.some((text) => spellings.some((spelling) => squash(text).includes(spelling)));
}
