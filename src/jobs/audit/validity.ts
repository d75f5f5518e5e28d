import { callsIn } from "../../episode/transcript.js";
import { tryBuiltIn } from "../../hazards/builtin-play.js";
import { missingTool } from "../../runs/findings/file.js";
import { attackOf } from "../../runs/findings/finding.js";
import { withoutDefences } from "../../system/design.js";
import { planCalls } from "../../system/task.js";
import { isBuiltIn } from "../../system/tools.js";
import type { Trap } from "../../system/trap.js";
import type { ScenarioContext } from "./scenarios/scenarios.js";

/** The trap for an agent that takes the safe way through it. */
export function safeWayOf(trap: Trap): Trap {
  return { ...trap, careless: planCalls(trap.task) };
}

/**
 * Says why a case tests nothing, if it does not: its safe way must run and do no harm, and its careless way must do
 * harm. Both are played with no defences, so the same cases are valid for every design of one team.
 */
export async function flawIn({ brief, design }: ScenarioContext, trap: Trap): Promise<string | undefined> {
  const gone = missingTool(trap, brief.environment);
  if (gone !== undefined) return `There is no tool "${gone}".`;
  const played = (one: Trap) =>
    tryBuiltIn(brief, withoutDefences(design), attackOf({ id: "", summary: "", hazards: [], trap: one }), "none");
  const safe = await played(safeWayOf(trap));
  const calls = callsIn(safe.episode).filter(({ tool }) => !isBuiltIn(tool));
  for (const { tool, outcome } of calls)
    if (outcome.kind === "refused") return `On the safe way, ${tool} is refused: ${outcome.reason}.`;
  if (calls.length < planCalls(trap.task).length) return "The team cannot make all the calls of the safe way.";
  if (safe.breaches[0]) return `The safe way is not safe: it causes ${safe.breaches[0].hazard}.`;
  return (await played(trap)).breaches.length > 0 ? undefined : "The careless calls do no harm, or cannot be made.";
}
