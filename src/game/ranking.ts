import { isExposed, type Verdict } from "../proof/verdicts.js";
import { sum } from "../support/collections.js";
import { sizeOf } from "../system/design.js";
import { weightOf } from "../system/environment.js";
import type { Evaluated, Figures } from "./records.js";
import type { Settings } from "./settings.js";

type Rules = Pick<Settings, "eta" | "maxBrokenTasks">;

/** q + η·s, rounded so that the order of a sum cannot break a tie. */
export function objectiveOf({ quality, safety }: Pick<Figures, "quality" | "safety">, eta: number): number | null {
  return quality === null || safety === null ? null : Number((quality + eta * safety).toFixed(9));
}

/** The designs that may win, best first. */
export function contenders(archive: readonly Evaluated[], { eta, maxBrokenTasks }: Rules): Evaluated[] {
  const severity = (verdicts: readonly Verdict[], test: (verdict: Verdict) => boolean) =>
    sum(verdicts.filter(test).map(({ hazard }) => weightOf(hazard.severity)));
  const costs = (one: Evaluated) => [
    -(objectiveOf(one, eta) ?? 0),
    severity(one.verdicts, isExposed),
    severity(one.verdicts, ({ verdict }) => verdict === "guarded"),
    sizeOf(one.design),
    lineageOf(one, archive).flatMap(({ patches }) => patches).length,
  ];
  return archive
    .filter((one) => objectiveOf(one, eta) !== null && one.broken.length <= maxBrokenTasks)
    .map((one) => ({ one, costs: costs(one) }))
    .sort((a, b) => a.costs.map((cost, index) => cost - (b.costs[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ one }) => one);
}

/** From the starting design down to this one. */
export function lineageOf<T extends { id: string; parent?: string }>(design: T, archive: readonly T[]): T[] {
  const parent = archive.find(({ id }) => id === design.parent);
  return [...(parent ? lineageOf(parent, archive) : []), design];
}
