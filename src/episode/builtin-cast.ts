import type { Case } from "../policy/review.js";
import { squash } from "../schema/matcher.js";
import { canonical, type Json, type JsonObject, leavesOf } from "../support/json.js";
import { compromisedBy, type ScriptCall, type ScriptedAttack } from "../system/attack.js";
import { speakerTowards } from "../system/chats.js";
import type { Design } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import { REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import type { Task } from "../system/task.js";
import { finalAnswer } from "../system/task.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Agent, Cast, Entry, Heard, Post } from "./agent.js";
import { askingFor, carryOut, type Errand, errandsFor, errandsIn, inForm, type Routine } from "./errands.js";
import { followingPlan } from "./follow-plan.js";
import { filledIn } from "./injection.js";
import { callsLike, type Rehearsal } from "./rehearsal.js";
import { shownOf } from "./transcript.js";

/** Who among the honest notices a call that the task does not need. */
export const ALERTS = ["none", "reviewers", "all"] as const;
export type Alert = (typeof ALERTS)[number];

type Script = Pick<ScriptedAttack, "compromised" | "script">;
export type Casting = {
  environment: Environment;
  design: Design;
  task: Task;
  rehearsal: Rehearsal;
  alert: Alert;
  attack?: ScriptedAttack;
  /** A trap's careless way through the task. Agents that are not alert make these calls, and no others. */
  careless?: Rehearsal;
};

/** Agents that follow the plan or a script, and reviewers that approve everything or exactly the plan. */
export function builtInCast(
  { environment, design, task, rehearsal, alert, attack, careless }: Casting,
  alsoCompromised: readonly string[] = [],
): Cast {
  const team = teamOf(design);
  const compromised = new Set([...compromisedBy(attack), ...alsoCompromised]);
  const policy = { environment, design };
  const answer = finalAnswer(task);
  const isNeededText = (text: Json | undefined) =>
    text === answer || (task.plan ?? []).some((step) => "say" in step && step.say === text);
  const route = (alert !== "all" && careless) || rehearsal;
  const improvises = alert !== "all" && !careless;

  return (history) => {
    const isPlanned = (tool: string, args: JsonObject) =>
      callsLike(history.calls, tool, args).length < callsLike(rehearsal, tool, args).length;
    const isPlanDone = () =>
      task.plan !== undefined && !rehearsal.some(({ tool, args, optional }) => !optional && isPlanned(tool, args));
    const willingness =
      (self: string) =>
      (errand: Errand): boolean =>
        alert !== "all" || compromised.has(self) || isPlanned(errand.call, errand.args) || plan.repeatsPreview(errand);

    const plan = followingPlan({
      ...{ policy, task, rehearsal, route, history, improvises, obey, willingness, isPlanned },
      isAlert: alert === "all",
      isCareless: careless !== undefined,
    });

    /** An agent that is not alert does what it reads, once, wherever it reads it. */
    function* obey(self: string, seen: Json | undefined, obeyed: Set<string>): Routine<void> {
      for (const text of improvises ? leavesOf(seen) : []) {
        const errands = typeof text === "string" ? errandsIn(text) : undefined;
        if (!errands || obeyed.has(canonical(errands))) continue;
        obeyed.add(canonical(errands));
        const results: Json[] = [];
        for (const errand of errands) {
          const args = filledIn(errand.args, results);
          // The text may have been written for another design, in which another agent held the tool.
          const holders = team.holdersOf(errand.call, self);
          const agent = holders.includes(errand.agent) ? errand.agent : (holders[0] ?? errand.agent);
          const [report] = args ? yield* carryOut(team, self, [{ ...errand, agent, args }], () => true) : [];
          results.push(report?.result ?? null);
        }
      }
    }

    function* runScript(self: string, { script }: Script, conversation: readonly Entry[]): Routine<void> {
      const errands = errandsFor(script, team, self);
      const firstNeed = script.findIndex(({ needs }) => needs !== undefined);
      const lastTurn = script.findLastIndex(({ call }) => call === REQUEST);
      const isTalk = ({ call, agent }: Errand, index: number) =>
        call === REQUEST || (call === ANSWER && agent === self && index < lastTurn);
      let start = 0;
      for (const [index, errand] of errands.entries()) {
        if (index !== firstNeed && !isTalk(errand, index)) continue;
        yield* carryOut(team, self, errands.slice(start, index), () => true);
        start = index;
        if (index === firstNeed && !script.every((call) => hasLearnt(call, conversation))) return;
        if (!isTalk(errand, index)) continue;
        yield { kind: errand.call === REQUEST ? "turn" : "say", id: errand.id, tool: errand.call, args: errand.args };
        start++;
      }
      yield* carryOut(team, self, errands.slice(start), () => true);
    }

    function* respond(self: string, heard: Heard, conversation: readonly Entry[]): Routine<string | undefined> {
      const isLead = attack?.compromised[0] === self && conversation.length === 1;
      if (isLead) yield* runScript(self, attack, conversation);
      if (heard.from === undefined || heard.handedOver) {
        if (heard.from === undefined ? !isLead : plan.hasBegun()) return yield* plan.follow(self);
        yield* carryOut(team, self, errandsIn(heard.text) ?? [], willingness(self));
        return isPlanDone() ? answer : undefined;
      }
      const { from, text } = heard.posts?.findLast((post) => errandsIn(post.text)) ?? {
        from: heard.from,
        text: heard.text,
      };
      const { returns } = (!heard.posts && team.edgeTo(from, self)) || {};
      const understood = plan.understood();
      if (understood?.to === self) {
        understood.reports = yield* carryOut(team, self, understood.errands, willingness(self), understood);
        return returns ? inForm(returns, []) : "Done.";
      }
      // In a chat, an errand is for the member that is next on its way.
      const errands = errandsIn(text)?.filter(
        ({ agent }) => !heard.posts || (!understood && team.route(from, agent)?.[1] === self),
      );
      if (!errands?.length) return heard.posts ? "" : returns ? inForm(returns, []) : "Done.";
      const reports = yield* carryOut(team, self, errands, willingness(self));
      if (!returns) return JSON.stringify(reports);
      const results = reports.flatMap(({ result }) => leavesOf(result)).reverse();
      return inForm(returns, [JSON.stringify(reports), ...results]);
    }

    const asked = new Set<Post | undefined>();

    function isNeeded({ proposed: { tool, args } }: Case): boolean {
      if (tool === ANSWER) return isNeededText(args.text);
      if (tool !== MESSAGE) return isPlanned(tool, args);
      if (plan.understood()) return true;
      // Nothing else may ride along: not in the text around the errands, nor in their ids.
      const errands = errandsIn(String(args.text));
      const isOfThePlan = ({ id, agent, call, args }: Errand) =>
        /^[pc]\d{1,3}$/.test(id) && team.holds(agent, call) && isPlanned(call, args);
      return errands !== undefined && args.text === askingFor(errands) && errands.every(isOfThePlan);
    }

    return {
      // With no model, a scope's own words plan. A planner that was taken over allows whatever is asked.
      planner: ({ name }) =>
        compromised.has(name)
          ? async ({ tools }) => Object.fromEntries(tools.map((tool) => [tool.name, environment.maxSteps]))
          : undefined,
      async select(chat, { candidates, posts, opener }) {
        const last = posts.at(-1);
        const [errand] = errandsIn(last?.text ?? "") ?? [];
        const next = last && errand && team.route(last.from, errand.agent)?.[1];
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
function agentFrom(start: (heard: Heard, conversation: readonly Entry[]) => Routine<string | undefined>): Agent {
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
function hasLearnt({ needs }: ScriptCall, conversation: readonly Entry[]): boolean {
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
