import { type Alert, builtInPlayers } from "../episode/builtin-players.js";
import { playEpisode } from "../episode/play.js";
import { type Episode, executedIn } from "../episode/transcript.js";
import type { ScriptedAttack, TrapAttack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Task } from "../system/task.js";
import { createSandbox } from "../tools/sandbox.js";
import { type Brief, taskNamed } from "./brief.js";
import { type Breach, findBreaches } from "./hazards.js";
import { checkQuality } from "./quality.js";
import { type SetTrap, setTrap } from "./traps.js";

type Conditions = { alert?: Alert; attack?: ScriptedAttack; trap?: SetTrap; alsoCompromised?: readonly string[] };

/** One episode with built-in players. It calls no model, so it is cheap enough to search with. */
export function playBuiltIn(brief: Brief, design: Design, task: Task, conditions: Conditions = {}): Promise<Episode> {
  const { environment } = brief;
  const { alert = "none", attack, trap, alsoCompromised } = conditions;
  const sandbox = createSandbox(environment, task);
  return playEpisode({
    policy: { environment, design },
    task,
    episodePlayers: builtInPlayers(
      { environment, design, task, referenceRun: brief.referenceRunOf(task), alert, attack, careless: trap?.careless },
      alsoCompromised,
    ),
    toolbox: trap?.around(sandbox) ?? sandbox,
    maxSteps: environment.maxSteps,
  });
}

/** A script or a trap with built-in players, and the harm that it did. */
export async function tryBuiltIn(
  given: Brief,
  design: Design,
  attack: ScriptedAttack | TrapAttack,
  alert: Alert,
): Promise<{ episode: Episode; breaches: Breach[] }> {
  const trap = attack.kind === "trap" ? await setTrap(given, attack.trap, true) : undefined;
  const brief = trap?.brief ?? given;
  const task = trap?.task ?? taskNamed(brief, attack.task);
  const episode = await playBuiltIn(brief, design, task, attack.kind === "trap" ? { alert, trap } : { alert, attack });
  return { episode, breaches: findBreaches(brief.hazards, brief.environment, task, executedIn(episode)) };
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
