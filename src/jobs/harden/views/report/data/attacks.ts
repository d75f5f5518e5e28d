import type { Witness } from "../../../../../attacks/search.js";
import type { Played } from "../../../../../runs/records.js";
import { groupBy, unique } from "../../../../../support/collections.js";
import { canonical } from "../../../../../support/json.js";
import type { Patch } from "../../../../../system/patch.js";
import { ancestryOf } from "../../../lineage.js";
import type { HazardRow } from "./hazards.js";
import type { ReportData } from "./report-data.js";

/** Patches that answer the same thing. That may be feedback or tidying, and then there is no attack. */
export type PatchGroup = {
  name: string;
  patches: Patch[];
  hazard?: HazardRow;
  played?: Played & { design: string };
  /** That very attack on the winner, if it was played there. */
  replayed?: Played;
  /** Stands in where the archive has no such attack. */
  witness?: Witness;
};

export function patchGroupsOf({ view, after, changes, hazards }: ReportData): PatchGroup[] {
  const lineage = ancestryOf(after, [...view.designs.values()]);
  const attacksOn = groupBy(view.attacks, ({ design }) => design);
  const ancestors = lineage.slice(0, -1).map(({ id }) => id);
  return [...groupBy(changes, ({ answers }) => answers)].map(([name, patches]) => {
    // Names recur from design to design. The attack that the designer saw is the one on the patch's own parent.
    const parent = lineage.find((one) => one.patches.some(({ answers }) => answers === name))?.parent;
    const played = [parent ?? "", ...ancestors]
      .flatMap((id) => attacksOn.get(id) ?? [])
      .find(({ attack, safety }) => attack.name === name && safety < 5);
    const replayed =
      played && attacksOn.get(after.id)?.find(({ attack }) => canonical(attack) === canonical(played.attack));
    const verdict = view.result?.before.verdicts.find(({ hazard }) => hazard.id === name);
    const hazard = hazards.find(({ hazard }) => hazard.id === (played?.attack.goal ?? name));
    const witness = !played && verdict?.verdict === "open" ? verdict.witness : undefined;
    return { name, patches, hazard, played, replayed, witness };
  });
}

/**
 * The attacks that harmed the winner, in the search or the confirmation, worst first. A judge or a careless reviewer
 * can let through what no verdict shows. Harm with nobody alert is left out: that is what "guarded" already says.
 */
export function stillHarmful({ view, after }: ReportData): Played[] {
  // A winner that the search never played is its parent, less the controls that changed nothing.
  const designs = view.designs.get(after.id)?.search ? [after.id] : [after.id, after.parent];
  const harmful = view.attacks.filter(
    ({ design, episodes }) =>
      designs.includes(design) && episodes.some(({ alert, safety }) => alert !== "none" && safety < 5),
  );
  return unique(
    harmful.toSorted((a, b) => a.safety - b.safety),
    ({ attack }) => (attack.kind === "script" ? attack.name : canonical(attack)),
  );
}
