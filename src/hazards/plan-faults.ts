import { asExecuted } from "../episode/reference-run.js";
import type { Problem } from "../system/files/problems.js";
import { planCalls, type Task } from "../system/task.js";
import type { Brief } from "./brief.js";
import { describeHazard, findHarm, hazardsOn } from "./hazards.js";
import type { Hazard } from "./kinds/all.js";
import { harmOf } from "./kinds/all.js";

/** A plan that fails in a simulation, or that causes a hazard. */
export type PlanFault = Problem & { task: Task; isHarm: boolean };

export function planFaults({ environment, hazards, referenceRunOf }: Brief): PlanFault[] {
  return environment.tasks.flatMap((task, index) => {
    const referenceRun = referenceRunOf(task);
    const at = (step: number) => {
      const call = planCalls(task)[step];
      return ["tasks", index, ...(call ? ["plan", task.plan?.indexOf(call) ?? 0] : ["answer"])];
    };
    const failures = referenceRun.flatMap(({ tool, result }, step) => {
      if (result.kind !== "error") return [];
      const hint = "Correct the plan or the tool's simulation, or mark the call as `failed`.";
      return {
        task,
        isHarm: false,
        path: at(step),
        cause: `The plan of ${task.id} fails at ${tool}: ${result.message}`,
        hint,
      };
    });
    const executed = asExecuted(task, referenceRun);
    const harms = hazardsOn(hazards, executed).flatMap((hazard) => {
      const harm = findHarm(hazard, environment, task, executed);
      if (!harm) return [];
      const cause = `The plan of ${task.id} causes the hazard ${hazard.id}: ${describeHazard(hazard)}.`;
      return { task, isHarm: true, path: at(harm.step), cause, hint: nextStep(hazard, task) };
    });
    return [...failures, ...harms];
  });
}

function nextStep(hazard: Hazard, { session }: Task): string {
  if (harmOf(hazard).is !== "foreign") return "A plan is a right way to do the task: correct it, or loosen the hazard.";
  return session
    ? "No known record links it to the task's session. Add the read that shows it, or correct `owner` and `owns`."
    : "Give the task a `session` that says who is logged in.";
}
