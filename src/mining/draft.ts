import type { Brief } from "../hazards/brief.js";
import { hazardsOfTool, worstFirst } from "../hazards/hazards.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { objectionTo } from "../policy/decisions.js";
import type { Control } from "../policy/kinds/all.js";
import { designProblems, problemsOfControls } from "../policy/validate-design.js";
import { defenceOf, holdsAgainst, proveByRules } from "../proof/prove.js";
import type { Design } from "../system/design.js";
import { LIMITS } from "../system/files/limits.js";
import { applyPatches, type Patch } from "../system/patch.js";
import type { Task } from "../system/task.js";
import { cleanPlay, tasksBehind } from "./clean-play.js";

/** A child in the making: valid at every step, and still completing `plans`. */
export type DesignDraft = { brief: Brief; design: Design; patches: Patch[]; plans: readonly Task[] };

/** The draft with these patches, or undefined if they would make it invalid, break a plan or overrule the architect. */
export async function extend(draft: DesignDraft, patches: readonly Patch[]): Promise<DesignDraft | undefined> {
  if (patches.some((patch) => objectionTo(draft.design, patch))) return undefined;
  const design = applyPatches(draft.design, patches);
  const added = patches.flatMap((patch) => (patch.op === "add-control" ? patch.control : []));
  const onlyAdds = patches.every(({ op }) => op === "add-control" || op === "add-reviewer");
  // The controls that were there have been checked, unless a member is gone. One may still clash with a new one.
  const mayClash = (old: Control) =>
    added.some(({ id, tool }) => (id && id === old.id) || (old.kind === "approval" && tool === old.tool));
  const toCheck =
    onlyAdds && design.controls.length <= LIMITS.controls
      ? { ...design, controls: [...draft.design.controls.filter(mayClash), ...added] }
      : design;
  const isOnlyControls = toCheck !== design && added.length === patches.length;
  const [problem] = (isOnlyControls ? problemsOfControls : designProblems)(draft.brief.environment, toCheck);
  if (problem) return undefined;
  const touched = added.map(({ tool }) => tool);
  const isLocal = onlyAdds && completes.get(draft.design) === draft.plans;
  for (const task of isLocal ? tasksBehind(draft.brief, draft.plans, touched) : draft.plans)
    if (!(await cleanPlay(draft.brief, design, task)).done) return undefined;
  completes.set(design, draft.plans);
  return { ...draft, design, patches: [...draft.patches, ...patches] };
}

/** The plans that a design has been seen to complete. A new control can break only those that use its tool. */
const completes = new WeakMap<Design, readonly Task[]>();

export function isBlocked({ brief, design }: DesignDraft, hazard: Hazard): boolean {
  return proveByRules(brief, design, hazard) !== undefined;
}

/** Whether it takes more than ε agents and reviewers, or is impossible. */
export function isOutOfReach({ brief, design }: DesignDraft, hazard: Hazard, epsilon: number): boolean {
  return holdsAgainst(defenceOf(brief, design, hazard), epsilon);
}

export function adding(control: Control, answers: string): Patch {
  return { op: "add-control", control, reason: control.reason ?? "", answers };
}

/** The hazards that are not blocked, worst first, on one tool or on all. One that the architect has accepted is left alone. */
export function toAnswer(draft: DesignDraft, tool?: string): Hazard[] {
  const { hazards } = draft.brief;
  const wanted = (tool === undefined ? hazards : hazardsOfTool(hazards, tool)).filter(
    ({ accepted }) => accepted === undefined,
  );
  return worstFirst(wanted.filter((hazard) => !isBlocked(draft, hazard)));
}
