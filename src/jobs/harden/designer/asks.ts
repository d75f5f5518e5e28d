import type { Hazard } from "../../../hazards/kinds/all.js";
import { flowRules, sourceRules } from "../../../mining/asks.js";
import type { DesignDraft } from "../../../mining/draft.js";
import { adding, extend, toAnswer } from "../../../mining/draft.js";
import { implies } from "../../../mining/redundancy.js";
import { panelFor, reviewOf } from "../../../mining/reviews.js";
import { scopeRule } from "../../../mining/scope.js";
import { controlsOfTool, factsOn, nameOf } from "../../../policy/controls.js";
import { factsThat } from "../../../policy/facts.js";
import type { Control } from "../../../policy/kinds/all.js";
import { freeName } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";
import { membersOf } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { isBuiltIn } from "../../../system/tools.js";
import type { DesignContext } from "./recipe.js";

/** When a call of a tool is put to a reviewer: if a value has no trusted source, if it follows a private read, if the user's words do not call for it, or always. */
export const ASKS = ["source", "flow", "scope", "always"] as const;

export type Ask = (typeof ASKS)[number];

/** The draft with one more reason to ask about a tool. It comes back as it was if that changes nothing or costs a task. */
export async function withAsk(
  context: DesignContext,
  draft: DesignDraft,
  tool: string,
  ask: Ask,
): Promise<DesignDraft> {
  const { brief, design } = draft;
  const hazards = toAnswer(draft, tool);
  const [worst] = hazards;
  if (!worst) return draft;
  if (ask === "always")
    return context.refusesOnly ? draft : ((await extend(draft, reviewing(context, design, worst))) ?? draft);

  const about = { reason: "It reads the user's words, and nothing else.", answers: worst.id };
  const planner =
    design.reviewers.find(({ instructions }) => instructions === PLANNER)?.name ??
    freeName(membersOf(design), "planner");
  const joining: Patch[] =
    ask === "scope" && !membersOf(design).includes(planner)
      ? [{ op: "add-reviewer", name: planner, instructions: PLANNER, ...about }]
      : [];
  const mined = {
    source: () => sourceRules(brief, design, tool),
    flow: () => flowRules(brief, design, tool, hazards),
    scope: () => (isBuiltIn(tool) ? [] : [scopeRule(brief, tool, planner)]),
  }[ask]();
  let next = draft;
  for (const control of mined) {
    const patches = context.refusesOnly
      ? [adding(control, worst.id)]
      : askingWith(context, next.design, control, worst.id);
    const added = patches.at(-1);
    if (
      added?.op !== "add-control" ||
      controlsOfTool(next.design, added.control.tool).some(
        (other) => implies(other, added.control) || nameOf(other) === nameOf(added.control),
      )
    )
      continue;
    next = (await extend(next, [...joining, ...patches])) ?? next;
  }
  return next;
}

const PLANNER = "Plan for what the user asks, and for nothing that might merely be useful.";

export function askingWith({ epsilon }: DesignContext, design: Design, rule: Control, answers: string): Patch[] {
  const { by, patches } = panelFor(design, epsilon, {
    reason: "A call that breaks a rule may still be what the user wants.",
    answers,
  });
  return [...patches, adding({ ...rule, otherwise: { ask: by } } as Control, answers)];
}

/** No change where enough reviewers see every call already. */
export function reviewing({ epsilon }: DesignContext, design: Design, hazard: Pick<Hazard, "id" | "tool">): Patch[] {
  const isReviewed = factsThat(factsOn(design, hazard.tool, ""), "reviewed").some(
    ({ when, quorum }) => !when && quorum >= epsilon,
  );
  return isReviewed ? [] : reviewOf(design, hazard, epsilon);
}
