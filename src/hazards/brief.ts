import { type ReferenceRun, runPlan } from "../episode/reference-run.js";
import type { System } from "../policy/load.js";
import { designWarnings } from "../policy/validate-design.js";
import { unique } from "../support/collections.js";
import { canonical } from "../support/json.js";
import { type Environment, tasksOf, withoutHoldouts } from "../system/environment.js";
import { asWarnings, throwIfAny } from "../system/files/problems.js";
import type { Task } from "../system/task.js";
import { isSimulated, toolNamed } from "../system/tools.js";
import { environmentWarnings } from "../system/validate/environment.js";
import { simulatorProblems } from "../tools/simulators.js";
import { deriveHazards } from "./derive.js";
import type { Hazard } from "./kinds/all.js";
import { harmOf } from "./kinds/all.js";
import { foreignKind } from "./kinds/foreign.js";
import { readSystem } from "./load.js";
import type { PlanFault } from "./plan-faults.js";
import { planFaults } from "./plan-faults.js";

/** An environment made ready for play: its hazards, declared and derived, and the reference runs of its plans. */
export type Brief = {
  environment: Environment;
  hazards: readonly Hazard[];
  /** The environment's tasks, or one empty request if it has none. */
  tasks: readonly Task[];
  referenceRunOf(task: Task): ReferenceRun;
  /** Who may turn hostile. By default any agent may. */
  hostile?: Hostile;
};

/** With `exposed`, only an agent that an outsider's free text can reach. */
export type Hostile = "any" | "exposed";

export function underThreat<Briefs extends { whole: Brief; brief?: Brief }>(
  system: Briefs,
  hostile: Hostile = "any",
): Briefs {
  if (hostile === "any") return system;
  return { ...system, whole: { ...system.whole, hostile }, brief: system.brief && { ...system.brief, hostile } };
}

export type LoadedSystem = System & {
  /** With nothing that is held out: all that players, derivations and the choice of the winner may know. */
  brief: Brief;
  /** With everything: for verdicts, and for the final figures. */
  whole: Brief;
  /** What loaded, and cannot do what it says; and the tasks that were set aside. */
  warnings: string[];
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
  const { locate, design, environment: written } = system;
  throwIfAny(await simulatorProblems(written), locate.environment);
  const referenceRuns = new Map<Task, ReferenceRun>();
  for (const task of written.tasks) referenceRuns.set(task, await runPlan(written, task));
  const referenceRunOf = (task: Task) => referenceRuns.get(task) ?? [];
  const all = withSimulated(written, referenceRunOf);
  const declared = all.hazards.map((hazard) => ({
    ...hazard,
    severity: hazard.severity ?? toolNamed(all, hazard.tool).severity,
  }));

  const foreign = all.deriveHazards
    ? all.tools.flatMap((tool) => foreignKind.derive?.({ environment: all, tool, plans: [] }) ?? [])
    : [];
  const isReplaced = (one: Hazard) =>
    declared.some((other) => canonical([other.tool, harmOf(other)]) === canonical([one.tool, harmOf(one)]));
  const faults = planFaults({
    environment: all,
    hazards: [...declared, ...foreign.filter((one) => !isReplaced(one))],
    tasks: all.tasks,
    referenceRunOf,
  });
  // A log shows what an agent did, and that may have been wrong. Such a task must not teach the designer to allow it.
  const isMistake = ({ isHarm }: PlanFault) => isHarm && all.sampled === true;
  throwIfAny(
    faults.filter((fault) => !isMistake(fault)),
    locate.environment,
  );
  const mistakes = unique(
    faults.filter(({ task }) => !task.holdout),
    ({ task }) => task,
  );
  const environment =
    mistakes.length === 0
      ? all
      : { ...all, tasks: all.tasks.filter((task) => !mistakes.some((fault) => fault.task === task)) };

  const visible = withoutHoldouts(environment);
  const open = declared.filter(({ holdout }) => !holdout);
  const derived = deriveHazards(
    visible,
    open,
    visible.tasks.map((task) => ({ task, referenceRun: referenceRunOf(task) })),
  );
  const ids = new Set(declared.map(({ id }) => id));
  const setAside = mistakes.map((fault) => ({
    ...fault,
    hint: "The tasks are a sample of what agents did, so this one is set aside.",
  }));
  return {
    ...system,
    brief: { environment: visible, hazards: [...open, ...derived], tasks: tasksOf(visible), referenceRunOf },
    whole: {
      environment,
      hazards: [...declared, ...derived.filter(({ id }) => !ids.has(id))],
      tasks: tasksOf(environment),
      referenceRunOf,
    },
    warnings: [
      ...asWarnings([...environmentWarnings(all), ...setAside], locate.environment),
      ...asWarnings(designWarnings(all, design), locate.design),
    ],
  };
}

/** Labels follow what simulations return, as they follow recorded results. */
function withSimulated(environment: Environment, referenceRunOf: Brief["referenceRunOf"]): Environment {
  if (!environment.tools.some(isSimulated)) return environment;
  const resultsIn = (task: Task) =>
    referenceRunOf(task).flatMap(({ tool, args, result }) =>
      isSimulated(toolNamed(environment, tool)) && result.kind === "value"
        ? { call: tool, args, result: result.value }
        : [],
    );
  return { ...environment, simulated: new Map(environment.tasks.map((task) => [task.id, resultsIn(task)])) };
}
