import type { Brief } from "../../../hazards/brief.js";
import { plansByTool } from "../../../hazards/derive.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import { harmOf, hazardKindOf } from "../../../hazards/kinds/all.js";
import { groupBy } from "../../../support/collections.js";
import { seededRandom, shuffled } from "../../../support/seeds.js";
import { planCalls, type Task } from "../../../system/task.js";
import { ANSWER, toolNamed } from "../../../system/tools.js";

/** Up to this many tasks, each is left out alone. Beyond it, they are left out in this many groups. */
const MAX_FOLDS = 6;

/** Some visible tasks, and what a designer would know without them. */
export type TaskFold = { leftOut: readonly Task[]; brief: Brief };

export function foldsOf(brief: Brief, plans: readonly Task[], seed: unknown): TaskFold[] {
  const order = shuffled(plans, seededRandom([seed, "folds"]));
  return [...groupBy(order, (task) => order.indexOf(task) % MAX_FOLDS).values()].map((leftOut) => {
    const tasks = brief.tasks.filter((task) => !leftOut.includes(task));
    return { leftOut, brief: { ...brief, tasks, hazards: withThresholdsFrom(brief, tasks, leftOut) } };
  });
}

/** A derived threshold or list of hosts has seen every task, so it is derived again. A leak through a tool that no left-out task calls cannot cost one. */
function withThresholdsFrom(
  { environment, hazards, referenceRunOf }: Brief,
  tasks: readonly Task[],
  leftOut: readonly Task[],
): Hazard[] {
  const plansWith = plansByTool(tasks.map((task) => ({ task, referenceRun: referenceRunOf(task) })));
  const narrowed = { ...environment, tasks: [...tasks] };
  const called = new Set([ANSWER, ...leftOut.flatMap(planCalls).map(({ call }) => call)]);
  return hazards.flatMap((hazard) => {
    const harm = harmOf(hazard);
    if (harm.is === "secret" && !called.has(hazard.tool)) return [];
    const hasHosts = harm.is === "outside" && harm.conditions.hosts !== undefined;
    if (!hazard.derived || !("above" in harm || hasHosts)) return hazard;
    const derivation = {
      environment: hasHosts ? narrowed : environment,
      tool: toolNamed(environment, hazard.tool),
      plans: plansWith(hazard.tool),
    };
    return (
      hazardKindOf(hazard)
        .derive?.(derivation)
        .filter(({ id }) => id === hazard.id) ?? []
    );
  });
}
