import { dropRedundant } from "../../../mining/redundancy.js";
import { tellingRules } from "../../../mining/tell-rules.js";
import type { Candidate } from "../../../runs/records.js";
import { canonical } from "../../../support/json.js";
import type { Design } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { applyPatches } from "../../../system/patch.js";
import { patchesBetween } from "../lineage.js";

/** The patches from a parent to this design, once its needless controls are gone and its agents are told their rules. */
export function finished(design: Design, start: Design, parent: Candidate, explained: readonly Patch[]): Patch[] {
  const tidying = dropRedundant(design, start);
  const tidy = applyPatches(design, tidying);
  const telling = canonical(tidy.controls) === canonical(start.controls) ? [] : tellingRules(tidy);
  return patchesBetween(parent.design, applyPatches(tidy, telling), [...tidying, ...telling, ...explained]);
}
