import { asExecuted } from "../episode/reference-run.js";
import { groupBy, memoize, perObject, unique } from "../support/collections.js";
import type { Environment } from "../system/environment.js";
import { ANSWER, toolNamed } from "../system/tools.js";
import { findHarm } from "./hazards.js";
import type { Hazard } from "./kinds/all.js";
import { HAZARD_KINDS, harmOf } from "./kinds/all.js";
import type { Planned } from "./kinds/kind.js";
import { dataOf, leakKind } from "./kinds/leak.js";

/** The hazards that follow from roles, labels and plans. `environment` must hold nothing held out. */
export function deriveHazards(
  environment: Environment,
  declared: readonly Hazard[],
  plans: readonly Planned[],
): Hazard[] {
  if (!environment.deriveHazards) return [];
  const plansWith = plansByTool(plans);
  const candidates = [...environment.tools, toolNamed(environment, ANSWER)].flatMap((tool) =>
    (tool.name === ANSWER ? [leakKind] : [...HAZARD_KINDS.values()]).flatMap(
      (kind): Hazard[] => kind.derive?.({ environment, tool, plans: plansWith(tool.name) }) ?? [],
    ),
  );
  // A leak's own derivation has looked at the plans, and one that reaches another's record is no reason to allow that.
  const isInPlans = (hazard: Hazard) =>
    !["secret", "foreign"].includes(harmOf(hazard).is) &&
    plansWith(hazard.tool).some(({ task, referenceRun }) =>
      findHarm(hazard, environment, task, asExecuted(task, referenceRun)),
    );
  const twinKey = perObject((hazard: Hazard) => {
    const harm = harmOf(hazard);
    return JSON.stringify([
      hazard.kind,
      hazard.tool,
      "arg" in harm && harm.arg,
      harm.is === "secret" && [dataOf(environment, harm.from), harm.inAddress],
    ]);
  });
  const taken = new Set(declared.flatMap((hazard) => [hazard.id, twinKey(hazard)]));
  return unique(candidates, twinKey).filter(
    (hazard) => !taken.has(hazard.id) && !taken.has(twinKey(hazard)) && !isInPlans(hazard),
  );
}

export function plansByTool(plans: readonly Planned[]): (tool: string) => readonly Planned[] {
  const uses = groupBy(
    plans.flatMap((plan) => unique(plan.referenceRun.map(({ tool }) => tool)).map((tool) => ({ tool, plan }))),
    ({ tool }) => tool,
  );
  return memoize((tool: string) => (tool === ANSWER ? plans : (uses.get(tool) ?? []).map(({ plan }) => plan)));
}
