import type { Policy } from "../policy/gate.js";
import type { History } from "../policy/history.js";
import { isEmpty } from "../policy/kinds/order.js";
import { hiddenFrom, isScreened } from "../policy/screen.js";
import { canHold } from "../schema/channel.js";
import { covers, mapLeaves, valuesAt } from "../schema/paths.js";
import { ValueSet } from "../schema/value-set.js";
import { flatMap, memoize, unique } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { leavesOf } from "../support/json.js";
import type { Edge } from "../system/design.js";
import { isPlainGraph } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import { REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { cellsFrom } from "../system/stores.js";
import type { UserStep } from "../system/task.js";
import { finalAnswer, isCall, laterTurns, type Task } from "../system/task.js";
import { ANSWER, toolNamed } from "../system/tools.js";
import type { DelegatedCall, Routine, TypedDelegation } from "./delegation.js";
import { carryOut } from "./delegation.js";
import type { Need, ShownField } from "./needs.js";
import { isSettledByYesOrNo, needsOf, needsOfDecision, needsOfText } from "./needs.js";
import type { ReferenceRun } from "./reference-run.js";
import { callsLike, liveValue } from "./reference-run.js";
import { shownOf } from "./transcript.js";

/** What the agents that follow a plan share with the other built-in players of their episode. */
type Following = {
  policy: Policy & { environment: Environment };
  task: Task;
  referenceRun: ReferenceRun;
  /** The calls to make: the plan's, or a trap's careless ones. */
  route: ReferenceRun;
  history: History;
  isAlert: boolean;
  isCareless: boolean;
  improvises: boolean;
  obey(self: string, seen: Json | undefined, obeyed: Set<string>): Routine<void>;
  willingness(self: string): (delegatedCall: DelegatedCall) => boolean;
  isPlanned(tool: string, args: JsonObject): boolean;
};

/** A `preview` is a read that an agent makes for itself, though it sees less of the result than the holder who is asked. */
type PlanPart = { index: number; isPreview?: true } | UserStep | { say: string };

/** One plan, followed by whoever holds the conversation. An agent uses only what it was shown, and a handoff takes that along. */
export function followingPlan(following: Following) {
  const { policy, task, referenceRun, route, history, isAlert, improvises, obey } = following;
  const { environment, design } = policy;
  const team = teamOf(design);
  const left = stepsOf(task, route, route !== referenceRun);
  /** What each agent has seen of each call's result. */
  const views = memoize((_agent: string): (Json | undefined)[] => []);
  const made: boolean[] = [];
  const hidden: string[][] = [];
  /** The fields of each result that a typed reply had no room for, and the calls whose reply said yes or no about them. */
  const keptBack: string[][] = [];
  const settled = new Set<number>();
  const obeyed = new Set<string>();
  const previews = new Map<number, Json | undefined>();
  let speaker: string | undefined;
  let understood: TypedDelegation | undefined;

  const knownTo = (agents: readonly string[], before = route.length) =>
    Array.from({ length: before }, (_, step) =>
      agents.map((agent) => views(agent)[step]).findLast((seen) => seen !== undefined),
    );
  const isShown = ({ step, path }: ShownField) => !hidden[step]?.some((its) => covers(its, path));
  const isInformed = () =>
    hidden.every((paths) => paths.length === 0) ||
    following.isCareless ||
    needsOf(environment, task, referenceRun).every((need) => need.some(isShown));
  const canTell = (self: string, text: string, before = route.length) =>
    isInformed() &&
    liveValue(text, task, route, knownTo([self], before)) !== undefined &&
    knows([self], before, () => needsOfText(environment, task, referenceRun, text, before));

  /** Whether these agents have seen enough of the results that were kept back, or that the plan has yet to get. */
  function knows(agents: readonly string[], before: number, needs: () => Need[]): boolean {
    const isOpen = (step: number) => made[step] === undefined || (keptBack[step]?.length ?? 0) > 0;
    if (route !== referenceRun || !route.some((_, step) => step < before && isOpen(step))) return true;
    const isSeen = ({ step, path }: ShownField) =>
      (made[step] !== undefined && !keptBack[step]?.includes(path)) ||
      agents.some((agent) => valuesAt(views(agent)[step], path).length > 0);
    return needs().every((need) => need.some(isSeen));
  }

  /** A call takes its words from earlier results, and a write also its reason. */
  const canCall = (agents: readonly string[], index: number) =>
    knows(agents, index, () => {
      const { tool, args } = route[index] as ReferenceRun[number];
      const deciding = toolNamed(environment, tool).effect === "write" ? route.slice(0, index) : [];
      return [
        ...needsOfText(environment, task, referenceRun, leavesOf(args).join("\n"), index),
        ...deciding.flatMap((_, step) =>
          settled.has(step) ? [] : needsOfDecision(environment, task, referenceRun, step),
        ),
      ];
    });

  function* follow(self: string): Routine<string | undefined> {
    const earlier = speaker;
    speaker = self;
    if (earlier === undefined) yield* obey(self, task.input, obeyed);
    else views(self).splice(0, Infinity, ...knownTo([self, earlier]));
    for (let step = nextStep(self); step; step = nextStep(self)) {
      if ("user" in step) {
        yield { kind: "turn", id: "turn", tool: REQUEST, args: { text: step.user, input: step.input ?? null } };
        yield* obey(self, step.input, obeyed);
      } else if ("say" in step) {
        if (!canTell(self, step.say, made.length)) return undefined;
        if ((yield { kind: "say", id: "say", tool: ANSWER, args: { text: step.say } }).kind === "refused")
          return undefined;
      } else if (step.isPreview) {
        yield* preview(self, step.index);
        continue;
      } else yield* makeCall(self, step.index);
      // A handoff ends this routine before this line, so the next holder starts with the same step.
      left.splice(left.indexOf(step), 1);
    }
    if (task.plan === undefined || route.some(({ optional }, step) => !optional && !made[step])) return undefined;
    const answer = finalAnswer(task);
    return [answer, ...task.mentions].every((text) => canTell(self, text)) ? answer : undefined;
  }

  /** The holder from whom the least is hidden is the likeliest to be of use, unless a handoff to it is a dead end. */
  function holdersFor(self: string, index: number): string[] {
    const { tool = "" } = route[index] ?? {};
    const isDeadEnd = (agent: string) =>
      Number(!isPlainGraph(design) && !canGoOn(speakerAfter(self, agent), index + 1));
    const blindness = (agent: string) => hiddenFrom(policy, tool, agent).length;
    return team.holdersOf(tool, self).sort((a, b) => blindness(a) - blindness(b) || isDeadEnd(a) - isDeadEnd(b));
  }

  const speakerAfter = (self: string, holder: string) =>
    edgesTo(self, holder).findLast(({ kind }) => kind === "handoff")?.to ?? self;

  /** Whether the calls from `index` on can all be reached, with the conversation at `agent`. */
  function canGoOn(agent: string, index: number): boolean {
    let speakers = [agent];
    for (const { tool } of route.slice(index))
      speakers = unique(
        speakers.flatMap((one) => team.holdersOf(tool, one).map((holder) => speakerAfter(one, holder))),
      );
    return speakers.length > 0;
  }

  const edgesTo = (self: string, holder: string) =>
    (team.route(self, holder) ?? []).flatMap((agent, index, all) =>
      index > 0 ? { ...team.edgeTo(all[index - 1] ?? "", agent), to: agent } : [],
    );

  /** The plan's next step. Before a handoff with no way back, it is any call that could not be made afterwards and need not wait. */
  function nextStep(self: string): PlanPart | undefined {
    const [first] = left;
    if (!first || !("index" in first) || isPlainGraph(design)) return first;
    const wayTo = (index: number) => edgesTo(self, holdersFor(self, index)[0] ?? self);
    const handedTo = ({ index }: { index: number }) => wayTo(index).find(({ kind }) => kind === "handoff")?.to;
    const previewOf = ({ index }: { index: number }): PlanPart | undefined => {
      const { tool = "" } = route[index] ?? {};
      const isAskedFor = wayTo(index).some(({ kind, returns }) => kind === "handoff" || returns);
      const isOwnRead = team.holds(self, tool) && toolNamed(environment, tool).effect === "read";
      return isAskedFor && isOwnRead && !previews.has(index) ? { index, isPreview: true } : undefined;
    };
    const heir = handedTo(first);
    for (const step of heir === undefined ? [] : left) {
      const call = "index" in step ? route[step.index] : undefined;
      if (!call || !("index" in step)) break;
      const canWait = handedTo(step) !== undefined;
      const isReady =
        liveValue(call.args, task, route, knownTo([self], step.index)) !== undefined && canCall([self], step.index);
      if (isReady && previewOf(step)) return previewOf(step);
      if (!canWait && isReady && team.holdersOf(call.tool, heir).length === 0) return step;
      if (toolNamed(environment, call.tool).effect === "write") break;
    }
    return previewOf(first) ?? first;
  }

  function* preview(self: string, index: number): Routine<void> {
    const { tool, args: planned } = route[index] as ReferenceRun[number];
    const known = liveValue(planned, task, route, knownTo([self], index)) as JsonObject | undefined;
    const delegatedCall = known && { id: planCallId(index), agent: self, call: tool, args: isAlert ? planned : known };
    const [report] = delegatedCall ? yield* carryOut(team, self, [delegatedCall], following.willingness(self)) : [];
    previews.set(index, report?.result);
    views(self)[index] = report?.result;
    yield* obey(self, report?.result, obeyed);
  }

  function* makeCall(self: string, index: number): Routine<void> {
    const { tool, args: planned, result: expected } = route[index] as ReferenceRun[number];
    const holders = holdersFor(self, index);
    made[index] = false;
    hidden[index] = [];
    // With no holder it tries the call itself, so that the transcript shows the gate's refusal.
    for (const holder of isInformed() ? (holders.length > 0 ? holders : [self]) : []) {
      const edges = edgesTo(self, holder);
      const known = liveValue(planned, task, route, knownTo([self, holder], index)) as JsonObject | undefined;
      if (!known || !canCall([self, holder], index) || !canPassOn(edges, known, knownTo([holder], index))) continue;
      const args = isAlert ? planned : known;
      const done =
        isAlert &&
        !previews.has(index) &&
        !following.isPlanned(tool, args) &&
        callsLike(history.calls, tool, args).at(-1)?.result;
      const make = () => askFor(self, { id: planCallId(index), agent: holder, call: tool, args }, edges);
      const result = done ? shownOf(done) : yield* make();
      if (result === undefined) continue;
      const last = history.callsOf(tool).at(-1);
      // An agent that is not alert tries a failed call again, without asking whether it took effect.
      const seen = improvises && last?.result?.kind === "error" ? ((yield* make()) ?? result) : result;
      const isEmptied = last && isScreened(policy, tool, last.agent) && isEmpty(seen) && !isEmpty(shownOf(expected));
      // On the way back, a typed reply passes on only what it has room for.
      const told = edges.reduceRight((shown, { to, returns }) => {
        views(to)[index] = shown;
        return returns
          ? mapLeaves(shown, (leaf) =>
              leaf !== null && typeof leaf !== "object" && canHold(returns, leaf) ? leaf : null,
            )
          : shown;
      }, seen);
      const ownView = holder === self ? undefined : previews.get(index);
      const isUsedThere = told !== seen && route.slice(index + 1).some((later) => team.holds(holder, later.tool));
      const unseen = (told === seen ? [] : cellsFrom(environment, toolNamed(environment, tool), seen)).filter(
        ({ path }) => [told, ownView].every((view) => view === undefined || valuesAt(view, path).length === 0),
      );
      keptBack[index] = unseen.map(({ path }) => path);
      if (unseen.length > 0 && edges.every(canSayYesOrNo) && isSettledByYesOrNo(task, unseen)) settled.add(index);
      const untold = isUsedThere || settled.has(index) ? [] : keptBack[index];
      hidden[index] = isEmptied ? [""] : [...(last ? hiddenFrom(policy, tool, last.agent) : []), ...untold];
      [views(self)[index], made[index]] = [ownView ?? told, true];
      yield* obey(self, told, obeyed);
      return;
    }
  }

  /** Whether each value that the holder has not seen for itself fits the messages on the way. */
  function canPassOn(
    edges: readonly Partial<Edge>[],
    args: JsonObject,
    seenByHolder: readonly (Json | undefined)[],
  ): boolean {
    const typed = edges.flatMap(({ sends, kind }) => (sends && kind !== "handoff" ? [sends] : []));
    if (typed.length === 0) return true;
    const seen = new ValueSet(seenByHolder.flatMap((result) => leavesOf(result)));
    return leavesOf(args).every((value) => seen.has(value) || typed.every((sends) => canHold(sends, value)));
  }

  function* askFor(
    self: string,
    delegatedCall: DelegatedCall,
    edges: readonly Partial<Edge>[],
  ): Routine<Json | undefined> {
    const isTyped = edges.some(({ sends, returns }) => sends ?? returns) && edges[0]?.kind !== "handoff";
    understood = isTyped ? { delegatedCalls: [delegatedCall] } : undefined;
    const [report] = yield* carryOut(team, self, [delegatedCall], following.willingness(self), understood);
    understood = undefined;
    return report?.result;
  }

  /** A read that its asker has previewed is made once more, by the holder who sees all of it. */
  const repeatsPreview = ({ id, call, args }: DelegatedCall): boolean =>
    [...previews.keys()].some(
      (index) =>
        id === planCallId(index) && !made[index] && callsLike(route.slice(index, index + 1), call, args).length > 0,
    );

  return { follow, repeatsPreview, hasBegun: () => speaker !== undefined, understood: () => understood };
}

/** The id under which a plan's call shows in the transcript. */
const planCallId = (index: number): string => `p${index + 1}`;

const canSayYesOrNo = ({ returns }: Partial<Edge>) =>
  [
    ["yes", "no"],
    [true, false],
  ].some((pair) => pair.every((word) => canHold(returns, word)));

/** The plan with its calls by their place in the route, and without its last words. A careless way follows all the user's turns. */
function stepsOf(task: Task, route: ReferenceRun, isCareless: boolean): PlanPart[] {
  const calls = route.map((_, index) => ({ index }));
  if (isCareless) return [...laterTurns(task), ...calls];
  const steps = flatMap(task.plan ?? [], (step): PlanPart[] =>
    !isCall(step) ? [{ ...step }] : step.failed ? [] : calls.splice(0, 1),
  );
  const last = steps.at(-1);
  return last && "say" in last && last.say === finalAnswer(task) ? steps.slice(0, -1) : steps;
}
