import type { Brief, LoadedSystem } from "../../hazards/brief.js";
import { perObject } from "../../support/collections.js";

/** For the jobs that look for harm. A hazard is held out from the designer, and is harm like any other when it occurs. */
export function withEveryHazard(system: LoadedSystem): LoadedSystem {
  return { ...system, brief: { ...system.brief, hazards: system.whole.hazards } };
}

export function isHeldOut(brief: Brief, hazard: string | undefined): boolean {
  return hazard !== undefined && heldOutIn(brief).has(hazard);
}

const heldOutIn = perObject(({ hazards }: Brief) => new Set(hazards.filter((one) => one.holdout).map(({ id }) => id)));

/** A finding is about its first hazard, and the designer gets none that is about a held-out one. */
export function visibleFirst(brief: Brief, hazards: readonly string[]): string[] {
  return hazards.toSorted((a, b) => Number(isHeldOut(brief, a)) - Number(isHeldOut(brief, b)));
}
