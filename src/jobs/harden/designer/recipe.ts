import type { Brief } from "../../../hazards/brief.js";
import { harmOf } from "../../../hazards/kinds/all.js";
import type { DesignDraft } from "../../../mining/draft.js";
import { extend, toAnswer } from "../../../mining/draft.js";
import { answering } from "../../../mining/findings.js";
import { withRulesFor } from "../../../mining/rules.js";
import { factsOf, nameOf } from "../../../policy/controls.js";
import { objectionTo } from "../../../policy/decisions.js";
import { Control } from "../../../policy/kinds/all.js";
import { memoize, perObject } from "../../../support/collections.js";
import type { TrapAttack } from "../../../system/attack.js";
import type { Design } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { applyPatches } from "../../../system/patch.js";
import type { Task } from "../../../system/task.js";
import type { Ask } from "./asks.js";
import { askingWith, reviewing, withAsk } from "./asks.js";

/** A built-in design, as the moves that make it. From other tasks the same moves make other controls, which is how unseen tasks are counted. */
export type Recipe = {
  /** Of the mined rules, those that ask in place of refusing, by name. `UNUSED` stands for the tools that no task needs. */
  softened: readonly string[];
  asks: readonly { tool: string; ask: Ask }[];
  /** Tasks that the rules may break. */
  givenUp: readonly string[];
  /** Whether what `fuzz` and `audit` found is answered too. */
  answersFindings?: boolean;
};

export const UNUSED = "(unused tools)";

/** What recipes are made from. With `refusesOnly`, nobody is there to ask, so a rule that would ask refuses. */
export type DesignContext = {
  start: Design;
  plans: readonly Task[];
  epsilon: number;
  findings: readonly TrapAttack[];
  refusesOnly: boolean;
};

/** The design that a recipe gives for these tasks. */
export async function build(context: DesignContext, brief: Brief, recipe: Recipe): Promise<DesignDraft> {
  let draft = await softenedRules(context)(brief)(JSON.stringify([recipe.givenUp, recipe.softened]));
  for (const { tool, ask } of recipe.asks) {
    const isSuperseded = ask !== "always" && recipe.asks.some((other) => other.tool === tool && other.ask === "always");
    if (!isSuperseded) draft = await withAskOnce(context)(draft)(tool)(ask);
  }
  return recipe.answersFindings ? answering(draft, context.findings, context.epsilon) : draft;
}

/** A recipe mostly starts with the questions of the one before it. */
const withAskOnce = perObject((context: DesignContext) =>
  perObject((draft: DesignDraft) =>
    memoize((tool: string) => memoize((ask: Ask) => withAsk(context, draft, tool, ask))),
  ),
);

/** Every rule that blocks or narrows a hazard and keeps the plans. */
export const minedRules = perObject((context: DesignContext) =>
  perObject((brief: Brief) =>
    memoize((givenUp: string) => {
      const tasks = brief.tasks.filter(({ id }) => !JSON.parse(givenUp).includes(id));
      const known = tasks.length < brief.tasks.length ? { ...brief, tasks } : brief;
      const draft: DesignDraft = {
        brief: known,
        design: context.start,
        patches: [],
        plans: context.plans.filter((task) => tasks.includes(task)),
      };
      return withRulesFor(draft, toAnswer(draft), context.refusesOnly ? 0 : context.epsilon);
    }),
  ),
);

const softenedRules = perObject((context: DesignContext) =>
  perObject((brief: Brief) =>
    memoize(async (key: string): Promise<DesignDraft> => {
      const [givenUp, softened]: [string[], string[]] = JSON.parse(key);
      const mined = await minedRules(context)(brief)(JSON.stringify(givenUp));
      let draft: DesignDraft = { ...mined, design: context.start, patches: [] };
      for (const patch of mined.patches) {
        const isSoft = softened.length > 0 && namesOf(patch, brief).some((name) => softened.includes(name));
        const asking = !isSoft
          ? undefined
          : patch.op === "add-control"
            ? askingWith(context, draft.design, patch.control, patch.answers)
            : patch.op === "revoke-tool"
              ? reviewing(context, draft.design, { id: patch.answers, tool: patch.tool })
              : undefined;
        const patches = asking && !asking.some((one) => objectionTo(draft.design, one)) ? asking : [patch];
        draft = { ...draft, design: applyPatches(draft.design, patches), patches: [...draft.patches, ...patches] };
      }
      // A review takes a step, and an episode may have none to spare.
      return softened.length === 0 || (await extend(draft, [])) ? draft : mined;
    }),
  ),
);

/**
 * The names under which a mined change can be softened. A flow control, like a revocation, says that no task has needed
 * something yet, so where one such guess fails all are in doubt. Ownership and the architect's own rules have none.
 */
export function namesOf(patch: Patch, { hazards }: Brief): string[] {
  const hazard = hazards.find(({ id }) => id === patch.answers);
  if (patch.op === "revoke-tool") return [UNUSED];
  if (patch.op !== "add-control" || !canAsk(patch.control)) return [];
  const harm = hazard && harmOf(hazard).is;
  if (
    harm === "foreign" ||
    harm === "rule" ||
    (!hazard?.derived && (harm === "total" || harm === "calls" || harm === "range"))
  )
    return [];
  return [nameOf(patch.control), ...(factsOf(patch.control).some(({ is }) => is === "notAfter") ? [FLOWS] : [])];
}

export const FLOWS = "(flows)";

const canAsk = (control: Control) => Control.safeParse({ ...control, otherwise: { ask: ["reviewer"] } }).success;
