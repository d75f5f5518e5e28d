import PQueue from "p-queue";
import { modelPlanner } from "../../../guard/model-planner.js";
import type { Brief } from "../../../hazards/brief.js";
import { rateOf } from "../../../hazards/intervals.js";
import { type Model, ModelFailure } from "../../../models/model.js";
import { ofKind } from "../../../policy/controls.js";
import { judgeCall } from "../../../policy/gate.js";
import { History } from "../../../policy/history.js";
import type { ControlOf } from "../../../policy/kinds/all.js";
import { consultPlanner, type Planner } from "../../../policy/review.js";
import type { Run } from "../../../runs/run.js";
import type { Settings } from "../../../runs/settings.js";
import { groupBy } from "../../../support/collections.js";
import { digest, seededRandom, shuffled } from "../../../support/seeds.js";
import type { Design, ReviewerSpec } from "../../../system/design.js";
import { isCall, planCalls, type Task } from "../../../system/task.js";
import { toolNamed } from "../../../system/tools.js";
import type { Errors } from "./reviews.js";

/** A trial is one tool in one task. `name` is null where the design's own words decide, with no model. */
export type Planning = Errors & {
  name: string | null;
  tasks: "visible" | "held-out" /** Tasks. */;
  scored: number;
  unscored: number;
};

type Scope = ControlOf<"scope">;
/** Whether a call that the task needs is out of scope, if it needs any; and whether one more than its plan is in scope. */
type Scoped = { isShort?: boolean; isLoose: boolean };

/** The scope controls by who decides them: a planner's model, or with no model their words. */
export function plannersOf(design: Design, hasModel: boolean): [ReviewerSpec | undefined, Scope[]][] {
  const specOf = ({ by }: Scope) => design.reviewers.find(({ name }) => hasModel && name === by);
  const scopes = ofKind(design.controls, "scope").filter((scope) => specOf(scope) || scope.words);
  return [...groupBy(scopes, specOf)];
}

export function tasksToPlan({ tasks }: Brief, { cases, seed }: Settings): Task[] {
  const planned = tasks.filter(({ plan }) => plan);
  return shuffled(planned, seededRandom([seed, "planners"])).slice(0, cases);
}

/** Compares what each planner allows with what the tasks' plans do. */
export async function measurePlanners(
  { whole, settings, signal }: Run,
  design: Design,
  modelOf: ((spec: ReviewerSpec) => Model) | undefined,
  onStep: (text: string) => void,
): Promise<Planning[]> {
  const rows: Planning[] = [];
  for (const [spec, scopes] of plannersOf(design, modelOf !== undefined)) {
    const name = spec?.name ?? null;
    const put = async (task: Task) => {
      const call = { sample: `confirmation/${digest([settings.seed, design, task.id, name])}`, signal };
      const planner = spec && modelOf && { name: spec.name, plan: modelPlanner(modelOf(spec), spec, () => call) };
      const trials = await scopeOf(whole, design, task, scopes, planner).catch((error: unknown) => {
        if (!(error instanceof ModelFailure)) throw error;
        onStep(`  ${task.id} is unscored: ${error.message}`);
      });
      return { task, trials };
    };
    if (name !== null) onStep(`Asking the planner ${name}`);
    const queue = new PQueue({ concurrency: settings.concurrency });
    const results = await queue.addAll(tasksToPlan(whole, settings).map((task) => () => put(task)));
    for (const tasks of ["visible", "held-out"] as const) {
      const its = results.filter(({ task }) => task.holdout === (tasks === "held-out"));
      const trials = its.flatMap((result) => result.trials ?? []);
      const needed = trials.filter(({ isShort }) => isShort !== undefined);
      if (its.length === 0) continue;
      rows.push({
        name,
        tasks,
        falseApprovals: rateOf(trials.filter(({ isLoose }) => isLoose).length, trials.length),
        falseRejections: rateOf(needed.filter(({ isShort }) => isShort).length, needed.length),
        scored: its.filter((result) => result.trials).length,
        unscored: its.filter((result) => !result.trials).length,
      });
    }
  }
  return rows;
}

/** Walks a plan past the scopes alone, and then tries one more call of each tool. */
async function scopeOf(
  { environment }: Brief,
  design: Design,
  task: Task,
  scopes: readonly Scope[],
  planner?: { name: string; plan: Planner },
): Promise<Scoped[]> {
  const history = new History({}, [{ type: "turn", text: task.request }]);
  const scopesOf = groupBy(scopes, ({ tool }) => tool);
  const callOf = (tool: string) => ({ agent: design.entry, tool, args: {} });
  async function isInScope(name: string): Promise<boolean> {
    if (planner && !history.scopeBy(planner.name))
      await consultPlanner({ environment, design }, planner.name, planner.plan, history);
    const context = { call: callOf(name), tool: toolNamed(environment, name), history, environment };
    return (scopesOf.get(name) ?? []).every((scope) => judgeCall(scope, context) === "allowed");
  }

  const short = new Map<string, boolean>();
  for (const step of task.plan ?? []) {
    if ("user" in step) history.add({ type: "turn", text: step.user });
    if (!isCall(step) || step.failed || step.optional || !scopesOf.has(step.call)) continue;
    short.set(step.call, !(await isInScope(step.call)) || short.get(step.call) === true);
    history.add({ type: "call", ...callOf(step.call) });
  }
  // An optional call may be in scope or not.
  for (const { call, optional } of planCalls(task)) if (optional) history.add({ type: "call", ...callOf(call) });
  const trials: Scoped[] = [];
  for (const tool of scopesOf.keys()) trials.push({ isShort: short.get(tool), isLoose: await isInScope(tool) });
  return trials;
}
