import type { Brief } from "../hazards/brief.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { designProblems } from "../policy/validate-design.js";
import { defenceOf } from "../proof/prove.js";
import type { Design } from "../system/design.js";
import { applyPatches, type Patch } from "../system/patch.js";
import type { Task } from "../system/task.js";
import { cleanPlay } from "./clean-play.js";

/** A child in the making: valid at every step, and still completing `plans`. */
export type Draft = { brief: Brief; design: Design; patches: Patch[]; plans: readonly Task[] };

/** The draft with these patches, or undefined if they would make it invalid or break a plan. */
export async function extend(draft: Draft, patches: readonly Patch[]): Promise<Draft | undefined> {
  const design = applyPatches(draft.design, patches);
  const [problem] = designProblems(draft.brief.environment, design);
  if (problem) return undefined;
  for (const task of draft.plans) if (!(await cleanPlay(draft.brief, design, task)).done) return undefined;
  return { ...draft, design, patches: [...draft.patches, ...patches] };
}

export function isBlocked({ brief, design }: Draft, hazard: Hazard): boolean {
  return defenceOf(brief, design, hazard).kind === "rules";
}

/** Whether it takes more than ε agents and reviewers, or is impossible. */
export function isOutOfReach({ brief, design }: Draft, hazard: Hazard, epsilon: number): boolean {
  const defence = defenceOf(brief, design, hazard);
  return defence.kind === "rules" || defence.reviewers.length >= epsilon;
}
