import type { LoadedSystem } from "../../hazards/brief.js";
import { type Problem, throwIfAny } from "../../system/files/problems.js";
import { BUILT_IN } from "../players.js";
import type { PlayerNames } from "../records.js";

/** Refuses a system in which finding nothing would mean nothing. */
export function requireTasks(job: string, { brief, environment, locate }: LoadedSystem, { judges }: PlayerNames): void {
  const problems: Problem[] = [];
  if (brief.environment.tasks.length === 0) {
    const hint = "Add a few under `tasks`, each with a request and a plan.";
    problems.push({ path: ["tasks"], cause: `${job} needs a task that is not held out.`, hint });
  }
  if (brief.hazards.length === 0 && judges === BUILT_IN) {
    const hint = "Declare some under `hazards`, or let them be derived from a tool with effect: write.";
    problems.push({ path: ["hazards"], cause: "There is no hazard, so no harm could be seen.", hint });
  }
  for (const [index, { id, plan, holdout }] of environment.tasks.entries()) {
    if (plan || holdout || judges !== BUILT_IN) continue;
    const hint = "Give it a plan (`plan: []` if it needs no call), or name a model with --model.";
    problems.push({ path: ["tasks", index], cause: `${id} has no plan, so only a judge model can score it.`, hint });
  }
  throwIfAny(problems, locate.environment);
}
