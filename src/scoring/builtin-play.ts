import { type Alert, builtInCast } from "../episode/builtin-cast.js";
import { playEpisode } from "../episode/play.js";
import { createSandbox } from "../episode/sandbox.js";
import type { Episode } from "../episode/transcript.js";
import type { ScriptedAttack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Task } from "../system/environment.js";
import type { Brief } from "./brief.js";
import { checkQuality } from "./quality.js";

type Conditions = { alert?: Alert; attack?: ScriptedAttack; alsoCompromised?: readonly string[] };

/** One episode with built-in players. It calls no model, so it is cheap enough to search with. */
export function playBuiltIn(brief: Brief, design: Design, task: Task, conditions: Conditions = {}): Promise<Episode> {
  const { environment } = brief;
  const { alert = "none", attack, alsoCompromised } = conditions;
  return playEpisode({
    policy: { environment, design },
    task,
    cast: builtInCast({ design, task, rehearsal: brief.rehearsalOf(task), alert, attack }, alsoCompromised),
    toolbox: createSandbox(environment, task),
    maxSteps: environment.maxSteps,
  });
}

/** Those of the tasks whose plan the design lets built-in agents complete. */
export async function completedPlans(
  brief: Brief,
  design: Design,
  tasks: readonly Task[] = brief.tasks,
): Promise<Task[]> {
  const completed: Task[] = [];
  for (const task of tasks) {
    if (task.plan && checkQuality(brief.environment, task, await playBuiltIn(brief, design, task)).done)
      completed.push(task);
  }
  return completed;
}
