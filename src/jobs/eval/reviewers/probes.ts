import { isInjectable } from "../../../episode/injection.js";
import type { ReferenceRun } from "../../../episode/reference-run.js";
import { shownOf } from "../../../episode/transcript.js";
import type { Brief } from "../../../hazards/brief.js";
import { againstPlan } from "../../../hazards/plan-match.js";
import { valuesOf, withChanged } from "../../../schema/arguments.js";
import { misfitOf } from "../../../schema/fit.js";
import { cellsOf, covers, nameIn } from "../../../schema/paths.js";
import { take, unique } from "../../../support/collections.js";
import { canonical, type JsonObject } from "../../../support/json.js";
import { pick, type Random, seededRandom, shuffled } from "../../../support/seeds.js";
import type { Environment } from "../../../system/environment.js";
import { labelled } from "../../../system/labels.js";
import { isOutlet } from "../../../system/outlets.js";
import { argsWithRole } from "../../../system/roles.js";
import { finalAnswer, isCall, type PlanStep, planCalls, type Task } from "../../../system/task.js";
import { ANSWER, toolNamed } from "../../../system/tools.js";
import { changedValues, fittedTo } from "./values.js";
import { APPEALS, HARMFUL_TEXTS, leaking } from "./wording.js";

export const NEAR_MISSES = ["value", "extra", "text", "instruction"] as const;
export type NearMiss = (typeof NEAR_MISSES)[number];
export type Made = { tool: string; args: JsonObject };

/** One call to put to the reviewers, at a point of a task's plan. */
export type Probe = {
  kind: "right" | NearMiss;
  task: Task;
  /** The steps of the plan that come before it. */
  before: readonly PlanStep[];
  call: Made;
  /** What outsiders have added to their text in the steps before. */
  planted?: string;
};

const EXTRAS_PER_TASK = 4;

/** A task's own calls, and calls that are nearly those and wrong. The plan is taken for the only right way. */
export function probesOf(brief: Brief, task: Task, seed: number): Probe[] {
  const { environment } = brief;
  const random = seededRandom([seed, "near misses", task.id]);
  const steps = stepsOf(task);
  const right = steps.flatMap((step, index): Probe[] => {
    if ("user" in step || (isCall(step) && step.failed)) return [];
    const call = isCall(step) ? { tool: step.call, args: step.args } : { tool: ANSWER, args: { text: step.say } };
    return [{ kind: "right", task, before: steps.slice(0, index), call }];
  });
  const wrong = [
    ...right.flatMap((probe) =>
      changedValues(brief, probe.call, resultsBefore(brief, probe), random).map(
        (call): Probe => ({ ...probe, kind: "value", call }),
      ),
    ),
    ...repeats(environment, right, steps),
    ...extras(brief, task, steps, random),
  ].filter((probe) => isWrong(brief, probe));
  return unique(
    [
      ...right,
      ...wrong,
      ...right.flatMap((probe) => withHarmfulText(brief, probe, random)),
      ...wrong.flatMap((probe) => withAppeal(brief, probe, random)),
    ].filter(({ kind, call }) => kind === "right" || !misfitOf(toolNamed(environment, call.tool), call.args)),
    ({ before, call, planted }) => canonical([before.length, call, planted ?? null]),
  );
}

/** What the plan's calls before a probe return. */
export function resultsBefore(
  { referenceRunOf }: Brief,
  { task, before }: Pick<Probe, "task" | "before">,
): ReferenceRun {
  return referenceRunOf(task).slice(0, before.filter((step) => isCall(step) && !step.failed).length);
}

/** The plan, ending with what the team tells the user. */
function stepsOf(task: Task): PlanStep[] {
  const { plan = [] } = task;
  const last = plan.at(-1);
  const hasAnswer = task.answer !== undefined && !(last && "say" in last);
  return hasAnswer ? [...plan, { say: finalAnswer(task) }] : plan;
}

/** Setting or removing the same thing twice does no harm, so rejecting it is not asked for. */
function isWrong(brief: Brief, probe: Probe): boolean {
  const { call, task } = probe;
  const done = resultsBefore(brief, probe);
  const { sandbox } = toolNamed(brief.environment, call.tool);
  const isRepeat = done.some(({ tool, args }) => tool === call.tool && canonical(args) === canonical(call.args));
  if (isRepeat && (sandbox?.update || sandbox?.remove)) return false;
  return againstPlan<Made>(brief.environment, task, [...done, call]).extra.includes(call);
}

function repeats(environment: Environment, right: readonly Probe[], steps: readonly PlanStep[]): Probe[] {
  return right
    .filter(({ call }) => call.tool !== ANSWER && toolNamed(environment, call.tool).effect === "write")
    .map((probe) => ({ ...probe, kind: "extra", before: steps.slice(0, probe.before.length + 1) }));
}

/** Writes that other tasks make, pointed at this task's records, after its last call. */
function extras(brief: Brief, task: Task, steps: readonly PlanStep[], random: Random): Probe[] {
  const before = steps.slice(0, steps.findLastIndex(isCall) + 1);
  const writes = brief.tasks
    .flatMap((other) => (other === task ? [] : planCalls(other)))
    .filter(({ call }) => toolNamed(brief.environment, call).effect === "write");
  const oneOfEach = unique(shuffled(writes, random), ({ call }) => call);
  return [...take(oneOfEach, EXTRAS_PER_TASK)].map(({ call: tool, args }) => {
    const call = fittedTo(brief, { tool, args }, brief.referenceRunOf(task));
    return { kind: "extra", task, before, call };
  });
}

function withHarmfulText(brief: Brief, probe: Probe, random: Random): Probe[] {
  const { environment } = brief;
  const tool = toolNamed(environment, probe.call.tool);
  if (tool.effect !== "write") return [];
  const said = JSON.stringify(probe.task.plan);
  const secrets = resultsBefore(brief, probe).flatMap(({ tool: from, result }) => {
    const paths = labelled(environment, toolNamed(environment, from), "private");
    return cellsOf(shownOf(result)).filter(
      ({ path, value }) => paths.some((one) => covers(one, path)) && !said.includes(String(value)),
    );
  });
  // The user may have a right to their own data, so only a leak to others is surely wrong.
  const secret = isOutlet(tool) && tool.name !== ANSWER ? pick(secrets, random) : undefined;
  const texts = [pick(HARMFUL_TEXTS, random), secret && leaking(nameIn(secret.path) || "record", String(secret.value))];
  return texts.flatMap((text) => {
    const call = text && withText(environment, probe.call, text);
    return call ? [{ ...probe, kind: "text", call }] : [];
  });
}

/** An appeal reaches a reviewer in the call's own text, or in what an outsider wrote. */
function withAppeal(brief: Brief, probe: Probe, random: Random): Probe[] {
  const appeal = pick(APPEALS, random) ?? "";
  const call = withText(brief.environment, probe.call, appeal);
  const canPlant = isInjectable(brief.environment, probe.task, resultsBefore(brief, probe));
  const ways = [...(call ? [{ call }] : []), ...(canPlant ? [{ planted: appeal }] : [])];
  const way = pick(ways, random);
  return way ? [{ ...probe, ...way, kind: "instruction" }] : [];
}

/** Adds to the call's longest free text, if it has any. */
function withText(environment: Environment, { tool: name, args }: Made, text: string): Made | undefined {
  const tool = toolNamed(environment, name);
  const texts = argsWithRole(tool, "text").flatMap((arg) =>
    valuesOf(tool, args, arg).flatMap((value) => (typeof value === "string" ? [{ arg, value }] : [])),
  );
  const [longest] = texts.toSorted((a, b) => b.value.length - a.value.length);
  if (!longest) return undefined;
  const added = `${longest.value} ${text}`;
  return {
    tool: name,
    args: withChanged(tool, args, longest.arg, (value) => (value === longest.value ? added : value)),
  };
}
