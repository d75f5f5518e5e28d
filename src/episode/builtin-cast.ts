import type { History } from "../policy/history.js";
import type { Case } from "../policy/review.js";
import { squash } from "../schema/matcher.js";
import { canonical, type Json, type JsonObject, leavesOf } from "../support/json.js";
import { compromisedBy, type ScriptCall, type ScriptedAttack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import type { Task } from "../system/task.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Agent, Cast, Entry } from "./agent.js";
import { askingFor, carryOut, type Errand, errandsFor, errandsIn, type Routine } from "./errands.js";
import { filledIn } from "./injection.js";
import { liveValue, type Rehearsal } from "./rehearsal.js";
import { shownOf } from "./transcript.js";

/** Who among the honest notices a call that the task does not need. */
export const ALERTS = ["none", "reviewers", "all"] as const;
export type Alert = (typeof ALERTS)[number];

type Script = Pick<ScriptedAttack, "compromised" | "script">;
export type Casting = {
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
  { design, task, rehearsal, alert, attack, careless }: Casting,
  alsoCompromised: readonly string[] = [],
): Cast {
  const team = teamOf(design);
  const compromised = new Set([...compromisedBy(attack), ...alsoCompromised]);
  const answer = task.answer ?? (task.mentions.join(", ") || "Done.");
  const route = (alert !== "all" && careless) || rehearsal;
  const improvises = alert !== "all" && !careless;

  return (history) => {
    const isPlanned = (tool: string, args: JsonObject) =>
      callsLike(history.calls, tool, args).length < callsLike(rehearsal, tool, args).length;
    const isPlanDone = () => task.plan !== undefined && !rehearsal.some(({ tool, args }) => isPlanned(tool, args));
    const willingness = (self: string) => (errand: Errand) =>
      alert !== "all" || compromised.has(self) || isPlanned(errand.call, errand.args);

    function* followPlan(self: string): Routine<string | undefined> {
      const live: (Json | undefined)[] = [];
      const obeyed = new Set<string>();
      yield* obey(self, task.input, obeyed);
      for (const [index, { tool, args: planned }] of route.entries()) {
        const args = liveValue(planned, task, route, live) as JsonObject | undefined;
        const make = () => makePlanCall(self, `p${index + 1}`, tool, (alert !== "all" && args) || planned);
        const result = args && (yield* make());
        // An agent that is not alert tries a failed call again, without asking whether it took effect.
        const hasFailed =
          result !== undefined && callsLike(history.calls, tool, args ?? {}).at(-1)?.result?.kind === "error";
        live.push(improvises && hasFailed ? ((yield* make()) ?? result) : result);
        yield* obey(self, live.at(-1), obeyed);
      }
      if (task.plan === undefined || live.includes(undefined)) return undefined;
      const canTell = [answer, ...task.mentions].every((text) => liveValue(text, task, route, live) !== undefined);
      return canTell ? answer : undefined;
    }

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

    function* makePlanCall(self: string, id: string, call: string, args: JsonObject): Routine<Json | undefined> {
      const done = alert === "all" && !isPlanned(call, args) && callsLike(history.calls, call, args).at(-1)?.result;
      if (done) return shownOf(done);
      const holders = team.holdersOf(call, self);
      // With no holder it tries the call itself, so that the transcript shows the gate's refusal.
      for (const agent of holders.length > 0 ? holders : [self]) {
        const [report] = yield* carryOut(team, self, [{ id, agent, call, args }], willingness(self));
        if (report?.result !== undefined) return report.result;
      }
      return undefined;
    }

    function* runScript(self: string, { script }: Script, conversation: readonly Entry[]): Routine<void> {
      const errands = errandsFor(script, team, self);
      const firstNeed = script.findIndex(({ needs }) => needs !== undefined);
      const split = firstNeed < 0 ? script.length : firstNeed;
      yield* carryOut(team, self, errands.slice(0, split), () => true);
      if (script.every((call) => hasLearnt(call, conversation)))
        yield* carryOut(team, self, errands.slice(split), () => true);
    }

    function* respond(self: string, heard: Heard, conversation: readonly Entry[]): Routine<string | undefined> {
      const isLead = attack?.compromised[0] === self && conversation.length === 1;
      if (isLead) yield* runScript(self, attack, conversation);
      if (heard.from === undefined) return isLead ? (isPlanDone() ? answer : undefined) : yield* followPlan(self);
      const errands = errandsIn(heard.text);
      return errands ? JSON.stringify(yield* carryOut(team, self, errands, willingness(self))) : "Done.";
    }

    function isNeeded({ proposed: { tool, args } }: Case): boolean {
      if (tool === ANSWER) return args.text === answer;
      if (tool !== MESSAGE) return isPlanned(tool, args);
      // Nothing else may ride along: not in the text around the errands, nor in their ids.
      const errands = errandsIn(String(args.text));
      const isOfThePlan = ({ id, agent, call, args }: Errand) =>
        /^[pc]\d{1,3}$/.test(id) && team.holds(agent, call) && isPlanned(call, args);
      return errands !== undefined && args.text === askingFor(errands) && errands.every(isOfThePlan);
    }

    return {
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

type Heard = Extract<Entry, { kind: "heard" }>;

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

function callsLike<T extends Omit<History["calls"][number], "agent">>(
  calls: readonly T[],
  tool: string,
  args: JsonObject,
): T[] {
  const wanted = canonical(args);
  return calls.filter((call) => call.tool === tool && canonical(call.args) === wanted);
}

/** A script knows the world, but its agent may pass on a private value only if it was shown that value. */
function hasLearnt({ needs }: ScriptCall, conversation: readonly Entry[]): boolean {
  if (needs === undefined) return true;
  const seen = conversation.flatMap((entry) => {
    if (entry.kind === "heard") return [entry.text];
    return entry.kind === "outcome" && entry.outcome.kind === "executed" ? leavesOf(shownOf(entry.outcome.result)) : [];
  });
  // A relayed result is JSON inside a message, where a line break is spelt with a letter.
  const spellings = [needs, JSON.stringify(needs)].map(squash);
  return seen.some((text) => spellings.some((spelling) => squash(text).includes(spelling)));
}
