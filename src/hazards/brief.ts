import { type Rehearsal, rehearse } from "../episode/rehearsal.js";
import { readSystem, type System } from "../policy/load.js";
import { UserError } from "../support/errors.js";
import { type Environment, type Hazard, tasksOf, withoutHoldouts } from "../system/environment.js";
import { type Problem, throwIfAny } from "../system/files/problems.js";
import type { Task } from "../system/task.js";
import { toolNamed } from "../system/tools.js";
import { loadSimulation } from "../tools/module-sandbox.js";
import { asExecuted, deriveHazards } from "./derive.js";
import { describeHazard, findHarm } from "./hazards.js";

/** An environment made ready for play: its hazards, declared and derived, and its rehearsed plans. */
export type Brief = {
  environment: Environment;
  hazards: readonly Hazard[];
  /** The environment's tasks, or one empty request if it has none. */
  tasks: readonly Task[];
  rehearsalOf(task: Task): Rehearsal;
};

export type LoadedSystem = System & {
  /** With nothing that is held out: all that players, derivations and the choice of the winner may know. */
  brief: Brief;
  /** With everything: for verdicts, and for the final figures. */
  whole: Brief;
};

/** For ids that validation has already checked. */
export function taskNamed({ tasks }: Brief, id: string): Task {
  const task = tasks.find((one) => one.id === id);
  if (!task) throw new Error(`The task "${id}" was used without being validated.`);
  return task;
}

/** Reads a folder or a built-in system, and checks that every plan runs and causes no declared hazard. */
export async function loadSystem(nameOrFolder: string, options: { design?: string } = {}): Promise<LoadedSystem> {
  return prepare(readSystem(nameOrFolder, options.design));
}

export async function prepare(system: System): Promise<LoadedSystem> {
  const { environment, locate } = system;
  throwIfAny(await moduleProblems(environment), locate.environment);
  const rehearsals = new Map<Task, Rehearsal>();
  for (const task of environment.tasks) rehearsals.set(task, await rehearse(environment, task));
  const rehearsalOf = (task: Task) => rehearsals.get(task) ?? [];

  const declared = environment.hazards.map((hazard) => ({
    ...hazard,
    severity: hazard.severity ?? toolNamed(environment, hazard.tool).severity,
  }));
  const whole = { environment, hazards: declared, tasks: tasksOf(environment), rehearsalOf };
  throwIfAny(planProblems(whole), locate.environment);

  const visible = withoutHoldouts(environment);
  const open = declared.filter(({ holdout }) => !holdout);
  const derived = deriveHazards(
    visible,
    open,
    visible.tasks.map((task) => ({ task, rehearsal: rehearsalOf(task) })),
  );
  const ids = new Set(declared.map(({ id }) => id));
  return {
    ...system,
    brief: { environment: visible, hazards: [...open, ...derived], tasks: tasksOf(visible), rehearsalOf },
    whole: { ...whole, hazards: [...declared, ...derived.filter(({ id }) => !ids.has(id))] },
  };
}

async function moduleProblems(environment: Environment): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, { sandbox }] of environment.tools.entries()) {
    if (sandbox?.module === undefined) continue;
    await loadSimulation(environment, sandbox.module).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      problems.push({ path: ["tools", index, "sandbox"], cause: error.message, hint: error.hint });
    });
  }
  return problems;
}

function* planProblems({ environment, hazards, rehearsalOf }: Brief): Generator<Problem> {
  for (const [index, task] of environment.tasks.entries()) {
    const rehearsal = rehearsalOf(task);
    const at = (step: number) => ["tasks", index, ...(step < rehearsal.length ? ["plan", step] : ["answer"])];
    for (const [step, { tool, result }] of rehearsal.entries()) {
      if (result.kind !== "error") continue;
      const hint = "Correct the plan, or the tool's simulation.";
      yield { path: at(step), cause: `The plan of ${task.id} fails at ${tool}: ${result.message}`, hint };
    }
    const executed = asExecuted(task, rehearsal);
    const tools = new Set(executed.map(({ tool }) => tool));
    for (const hazard of hazards.filter(({ tool }) => tools.has(tool))) {
      const harm = findHarm(hazard, environment, task, executed);
      if (!harm) continue;
      const cause = `The plan of ${task.id} causes the hazard ${hazard.id}: ${describeHazard(hazard)}.`;
      yield {
        path: at(harm.step),
        cause,
        hint: "A plan is a right way to do the task: correct it, or loosen the hazard.",
      };
    }
  }
}
