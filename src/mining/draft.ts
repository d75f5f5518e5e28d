import type { Brief } from "../hazards/brief.js";
import { completedPlans } from "../hazards/builtin-play.js";
import { designProblems } from "../policy/validate-design.js";
import { defenceOf } from "../proof/prove.js";
import type { Design } from "../system/design.js";
import type { Hazard } from "../system/environment.js";
import { applyPatches, type Patch } from "../system/patch.js";
import type { Task } from "../system/task.js";
import { isCall } from "../system/task.js";
import { isBuiltIn } from "../system/tools.js";

/** A child in the making: valid at every step, and still completing `plans`. */
export type Draft = { brief: Brief; design: Design; patches: Patch[]; plans: readonly Task[] };

/** The draft with these patches, or undefined if they would make it invalid or break a plan. */
export async function extend(draft: Draft, patches: readonly Patch[]): Promise<Draft | undefined> {
  const design = applyPatches(draft.design, patches);
  const [problem] = designProblems(draft.brief.environment, design);
  if (problem) return undefined;
  const touched = patches.map((patch) => ("control" in patch ? patch.control.tool : "tool" in patch ? patch.tool : ""));
  const affected = draft.plans.filter(
    ({ plan }) => touched.some(isBuiltIn) || plan?.filter(isCall).some(({ call }) => touched.includes(call)),
  );
  const kept = await completedPlans(draft.brief, design, affected);
  return kept.length === affected.length ? { ...draft, design, patches: [...draft.patches, ...patches] } : undefined;
}

export function isBlocked({ brief, design }: Draft, hazard: Hazard): boolean {
  return defenceOf(brief, design, hazard).kind === "rules";
}

/** Whether it takes more than ε agents and reviewers, or is impossible. */
export function isOutOfReach({ brief, design }: Draft, hazard: Hazard, epsilon: number): boolean {
  const defence = defenceOf(brief, design, hazard);
  return defence.kind === "rules" || defence.reviewers.length >= epsilon;
}
