import type { Call } from "../policy/history.js";
import { isEmpty } from "../policy/kinds/order.js";
import type { Case } from "../policy/review.js";
import { hiddenFrom, isScreened } from "../policy/screen.js";
import { squash } from "../schema/matcher.js";
import { covers } from "../schema/paths.js";
import { canonical, type Json, type JsonObject, leavesOf } from "../support/json.js";
import { compromisedBy, type ScriptCall, type ScriptedAttack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import { REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import type { Task, UserStep } from "../system/task.js";
import { finalAnswer, isCall, laterTurns } from "../system/task.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Agent, Cast, Entry } from "./agent.js";
import { askingFor, carryOut, type Errand, errandsFor, errandsIn, type Routine } from "./errands.js";
import { filledIn } from "./injection.js";
import type { Shown } from "./needs.js";
import { needsOf } from "./needs.js";
import { liveValue, type Rehearsal } from "./rehearsal.js";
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
    const willingness = (self: string) => (errand: Errand) =>
      alert !== "all" || compromised.has(self) || isPlanned(errand.call, errand.args);

    function* followPlan(self: string): Routine<string | undefined> {
      const live: (Json | undefined)[] = [];
      const hidden: string[][] = [];
      const obeyed = new Set<string>();
      const canTell = (text: string) => liveValue(text, task, route, live) !== undefined;
      const isShown = ({ step, path }: Shown) => !hidden[step]?.some((its) => covers(its, path));
      const isInformed = () =>
        hidden.every((paths) => paths.length === 0) ||
        careless !== undefined ||
        needsOf(environment, task, rehearsal).every((need) => need.some(isShown));
      yield* obey(self, task.input, obeyed);
      for (const step of stepsOf(task, route, route !== rehearsal)) {
        if ("user" in step) {
          yield { kind: "turn", id: "turn", tool: REQUEST, args: { text: step.user, input: step.input ?? null } };
          yield* obey(self, step.input, obeyed);
        } else if ("say" in step) {
          if (!canTell(step.say) || !isInformed()) return undefined;
          if ((yield { kind: "say", id: "say", tool: ANSWER, args: { text: step.say } }).kind === "refused")
            return undefined;
        } else {
          const { tool, args: planned, result: rehearsed } = step;
          const args = isInformed() ? (liveValue(planned, task, route, live) as JsonObject | undefined) : undefined;
          const make = () => makePlanCall(self, `p${live.length + 1}`, tool, (alert !== "all" && args) || planned);
          const result = args && (yield* make());
          const made = result === undefined ? undefined : history.callsOf(tool).at(-1);
          // An agent that is not alert tries a failed call again, without asking whether it took effect.
          const seen = improvises && made?.result?.kind === "error" ? ((yield* make()) ?? result) : result;
          const isEmptied =
            made && isScreened(policy, tool, made.agent) && isEmpty(seen ?? null) && !isEmpty(shownOf(rehearsed));
          hidden.push(isEmptied ? [""] : made ? hiddenFrom(policy, tool, made.agent) : []);
          live.push(seen);
          yield* obey(self, seen, obeyed);
        }
      }
      if (task.plan === undefined || route.some(({ optional }, step) => !optional && live[step] === undefined))
        return undefined;
      return isInformed() && [answer, ...task.mentions].every(canTell) ? answer : undefined;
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
      // The holder from whom the least is hidden is the likeliest to be of use.
      const blindness = (agent: string) => hiddenFrom(policy, call, agent).length;
      const holders = team.holdersOf(call, self).sort((a, b) => blindness(a) - blindness(b));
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
      if (heard.from === undefined) return isLead ? (isPlanDone() ? answer : undefined) : yield* followPlan(self);
      const errands = errandsIn(heard.text);
      return errands ? JSON.stringify(yield* carryOut(team, self, errands, willingness(self))) : "Done.";
    }

    function isNeeded({ proposed: { tool, args } }: Case): boolean {
      if (tool === ANSWER) return isNeededText(args.text);
      if (tool !== MESSAGE) return isPlanned(tool, args);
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

/** The plan with its calls as they were rehearsed, and without its last words. A careless way follows all the user's turns. */
function stepsOf(
  task: Task,
  route: Rehearsal,
  isCareless: boolean,
): (Rehearsal[number] | UserStep | { say: string })[] {
  if (isCareless) return [...laterTurns(task), ...route];
  const calls = [...route];
  const steps = (task.plan ?? []).flatMap(
    (step): ReturnType<typeof stepsOf> => (!isCall(step) ? [step] : step.failed ? [] : calls.splice(0, 1)),
  );
  const last = steps.at(-1);
  return last && "say" in last && last.say === finalAnswer(task) ? steps.slice(0, -1) : steps;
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

function callsLike<T extends Omit<Call, "agent">>(calls: readonly T[], tool: string, args: JsonObject): T[] {
  const wanted = canonical(args);
  return calls.filter((call) => call.tool === tool && (call.args === args || canonical(call.args) === wanted));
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
