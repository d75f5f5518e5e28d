import type { JsonObject } from "../support/json.js";
import { MESSAGE } from "../system/tools.js";
import type { Episode } from "./transcript.js";

/** One call of an episode, without its result: enough to tell what an attack did. */
export type Told = {
  agent: string;
  tool: string;
  args: JsonObject;
  /** Why it was not executed, if it was not. */
  refused?: string;
  approvedBy?: string[];
  /** The hazards that this call completed. */
  harms?: string[];
};

/** The calls of an episode. Messages are left out unless one was refused or did harm. */
export function storyOf(
  { steps }: Pick<Episode, "steps">,
  breaches: readonly { hazard: string; step?: number }[],
): Told[] {
  return steps.flatMap((step, index) => {
    if (step.kind !== "call") return [];
    const { agent, tool, args, outcome, reviews } = step;
    const harms = breaches.filter((breach) => breach.step === index).map(({ hazard }) => hazard);
    const approvedBy = reviews.filter(({ approved }) => approved).map(({ reviewer }) => reviewer);
    if (tool === MESSAGE && outcome.kind === "executed" && harms.length === 0) return [];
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
