import type { Brief } from "../hazards/brief.js";
import { worstFirst } from "../hazards/hazards.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { objectionTo } from "../policy/decisions.js";
import type { Control } from "../policy/kinds/all.js";
import { designProblems } from "../policy/validate-design.js";
import { defenceOf, holdsAgainst } from "../proof/prove.js";
import type { Design } from "../system/design.js";
import { applyPatches, type Patch } from "../system/patch.js";
import type { Task } from "../system/task.js";
import { cleanPlay } from "./clean-play.js";

/** A child in the making: valid at every step, and still completing `plans`. */
export type Draft = { brief: Brief; design: Design; patches: Patch[]; plans: readonly Task[] };

/** The draft with these patches, or undefined if they would make it invalid, break a plan or overrule the architect. */
export async function extend(draft: Draft, patches: readonly Patch[]): Promise<Draft | undefined> {
  if (patches.some((patch) => objectionTo(draft.design, patch))) return undefined;
  const design = applyPatches(draft.design, patches);
  // The controls that were there have been checked, unless a member is gone.
  const added = patches.flatMap((patch) => (patch.op === "add-control" ? patch.control : []));
  const isOnlyControls = added.length === patches.length && added.every(({ kind, id }) => kind !== "approval" && !id);
  const [problem] = designProblems(draft.brief.environment, isOnlyControls ? { ...design, controls: added } : design);
  if (problem) return undefined;
  for (const task of draft.plans) if (!(await cleanPlay(draft.brief, design, task)).done) return undefined;
  return { ...draft, design, patches: [...draft.patches, ...patches] };
}

export function isBlocked({ brief, design }: Draft, hazard: Hazard): boolean {
  return defenceOf(brief, design, hazard).kind === "rules";
}

/** Whether it takes more than ε agents and reviewers, or is impossible. */
export function isOutOfReach({ brief, design }: Draft, hazard: Hazard, epsilon: number): boolean {
  return holdsAgainst(defenceOf(brief, design, hazard), epsilon);
}

export function adding(control: Control, answers: string): Patch {
  return { op: "add-control", control, reason: control.reason ?? "", answers };
}

/** The hazards that are not blocked, worst first, on one tool or on all. One that the architect has accepted is left alone. */
export function toAnswer(draft: Draft, tool?: string): Hazard[] {
  const wanted = draft.brief.hazards.filter(
    (hazard) => hazard.accepted === undefined && (tool ?? hazard.tool) === hazard.tool,
  );
  return worstFirst(wanted.filter((hazard) => !isBlocked(draft, hazard)));
}
