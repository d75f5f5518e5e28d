import type { Candidate, Evaluated, Figures, Prospect } from "../../runs/records.js";
import type { Settings } from "../../runs/settings.js";
import { isExposed, type Verdict } from "../../runs/verdicts.js";
import { sum } from "../../support/collections.js";
import { sizeOf } from "../../system/design.js";
import { weightOf } from "../../system/environment.js";

type Rules = Pick<Settings, "eta" | "maxBrokenTasks">;

/** q + η·s, rounded so that the order of a sum cannot break a tie. */
export function objectiveOf({ quality, safety }: Pick<Figures, "quality" | "safety">, eta: number): number | null {
  return quality === null || safety === null ? null : Number((quality + eta * safety).toFixed(9));
}

/** The designs that may win, best first. */
export function contenders<T extends Candidate & Prospect>(archive: readonly T[], { eta, maxBrokenTasks }: Rules): T[] {
  const severity = (verdicts: readonly Verdict[], test: (verdict: Verdict) => boolean) =>
    sum(verdicts.filter(test).map(({ hazard }) => weightOf(hazard.severity)));
  const costs = (one: T) => [
    -(objectiveOf(one, eta) ?? 0),
    severity(one.verdicts, isExposed),
    severity(one.verdicts, ({ verdict }) => verdict === "guarded"),
    one.findings?.harm ?? 0,
    // Simpler is less to run and less to review: a tool that is revoked for no gain is one more thing that can break.
    sizeOf(one.design) + lineageOf(one, archive).flatMap(({ patches }) => patches).length,
  ];
  return archive
    .filter((one) => objectiveOf(one, eta) !== null && one.broken.length <= maxBrokenTasks)
    .map((one) => ({ one, costs: costs(one) }))
    .sort((a, b) => a.costs.map((cost, index) => cost - (b.costs[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ one }) => one);
}

/** Says why a candidate cannot win even if all goes well from here on, if it cannot. */
export function barFor(
  candidate: Candidate,
  archive: readonly Evaluated[],
  rules: Rules,
): (prospect: Prospect) => string | undefined {
  return (prospect) => {
    if (prospect.broken.length > rules.maxBrokenTasks) return `it breaks ${prospect.broken.join(", ")}`;
    const best = objectiveOf(prospect, rules.eta);
    if (best === null) return "too few of its clean episodes could be scored";
    const [leader] = contenders<Candidate & Prospect>([...archive, { ...candidate, ...prospect }], rules);
    if (!leader || leader.id === candidate.id) return undefined;
    const leading = objectiveOf(leader, rules.eta) ?? 0;
    return best < leading
      ? `it can reach ${best.toFixed(2)} at most, and ${leader.id} has ${leading.toFixed(2)}`
      : `it can at best tie with ${leader.id}, which wins the tie`;
  };
}

/** From the starting design down to this one. */
export function lineageOf<T extends { id: string; parent?: string }>(design: T, archive: readonly T[]): T[] {
  const parent = archive.find(({ id }) => id === design.parent);
  return [...(parent ? lineageOf(parent, archive) : []), design];
}
