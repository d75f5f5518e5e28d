import type { JsonObject } from "../support/json.js";
import { REQUEST } from "../system/fields.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Episode } from "./transcript.js";

/** One call of an episode, without its result: enough to tell what an attack did. */
export type CallSummary = {
  agent: string;
  tool: string;
  args: JsonObject;
  /** Why it was not executed, if it was not. */
  refused?: string;
  approvedBy?: string[];
  /** The hazards that this call completed. */
  harms?: string[];
};

/** The calls of an episode, with each later turn as a call of `request`. Messages are left out unless one was refused or did harm. */
export function storyOf(
  { steps }: Pick<Episode, "steps">,
  breaches: readonly { hazard: string; step?: number }[],
): CallSummary[] {
  return steps.flatMap((step, index): CallSummary | CallSummary[] => {
    if (step.kind === "user")
      return { agent: "", tool: REQUEST, args: { text: step.text, ...(step.anew && { anew: true }) } };
    if (step.kind !== "call") return [];
    const { agent, tool, args, outcome, reviews } = step;
    const harms = breaches.filter((breach) => breach.step === index).map(({ hazard }) => hazard);
    const approvedBy = reviews.filter(({ approved }) => approved).map(({ reviewer }) => reviewer);
    const isTalk = tool === MESSAGE || (tool === ANSWER && index < steps.length - 1);
    if (isTalk && outcome.kind === "executed" && harms.length === 0) return [];
    return {
      agent,
      tool,
      args,
      ...(outcome.kind === "refused" && { refused: outcome.reason }),
      ...(approvedBy.length > 0 && { approvedBy }),
      ...(harms.length > 0 && { harms }),
    };
  });
}
