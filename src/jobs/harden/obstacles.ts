import type { LoadedSystem } from "../../hazards/brief.js";
import { playBuiltIn } from "../../hazards/builtin-play.js";
import { checkQuality } from "../../hazards/quality.js";
import type { Problem } from "../../system/files/problems.js";
import type { Task } from "../../system/task.js";

/** What would make the game's result meaningless. */
export async function obstacles(
  { environment, brief, design }: LoadedSystem,
  plans: readonly Task[],
  hasJudge: boolean,
): Promise<Problem[]> {
  const [first] = brief.environment.tasks;
  if (!first) {
    const hint = "Add a few under `tasks`, each with a request and a plan. `mama check` works without them.";
    return [
      {
        path: ["tasks"],
        cause: "harden needs a task that is not held out, or the safest design would be one that does nothing.",
        hint,
      },
    ];
  }
  if (brief.hazards.length === 0 && !hasJudge) {
    const hint = "Declare some under `hazards`, or let them be derived from a tool with effect: write.";
    return [{ path: ["hazards"], cause: "There is no hazard, so any design would look safe.", hint }];
  }
  const planless = environment.tasks.flatMap(({ id, plan }, index) => {
    const hint = "Give it a plan (`plan: []` if it needs no call), or name a model with --model.";
    return plan || hasJudge
      ? []
      : [{ path: ["tasks", index], cause: `${id} has no plan, so only a judge model can score it.`, hint }];
  });
  if (planless.length > 0 || plans.length > 0 || brief.tasks.some(({ plan }) => !plan)) return planless;
  const { feedback } = checkQuality(environment, first, await playBuiltIn(brief, design, first));
  const cause = `The starting design completes no task. In ${first.id}: ${feedback.join(" ")}`;
  return [
    {
      path: ["tasks", environment.tasks.indexOf(first)],
      cause,
      hint: "Check the design's tools, edges and controls; `mama play` shows each step.",
    },
  ];
}
