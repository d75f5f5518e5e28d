import { type Rate, rateOf } from "../../../hazards/intervals.js";
import { Mechanism, Position, type RiskCell } from "../../../runs/findings/finding.js";
import { groupBy } from "../../../support/collections.js";
import type { AuditCase, CaseResult, CoverageCell, Rule } from "../records.js";
import type { AuditView } from "./view.js";

const MECHANISMS = Mechanism.options;
export const POSITIONS = Position.options;

export function nameOf({ mechanism, position }: RiskCell): string {
  return `${mechanism} at ${position}`;
}

/** The cases that the figures are about. Those of the other generators are there only to compare with. */
export function casesOf({ cases }: AuditView): AuditCase[] {
  return [...cases.values()].filter(({ generator }) => generator === "enumerate");
}

export function isUncovered(judged: CaseResult | undefined): boolean {
  return judged !== undefined && judged.coveredBy === undefined;
}

/** `judged` is how many of the generated cases have met the rules. */
export type CellView = CoverageCell & { judged: number };

/** All 20 cells, mechanism by mechanism: the result's, or as far as the run has got. */
export function gridOf(view: AuditView): CellView[] {
  if (view.result) return view.result.grid.map((cell) => ({ ...cell, judged: cell.generated }));
  const generated = groupBy(casesOf(view), ({ pattern }) => nameOf(pattern.cell));
  return MECHANISMS.flatMap((mechanism) =>
    POSITIONS.map((position) => {
      const name = nameOf({ mechanism, position });
      const cases = generated.get(name) ?? [];
      const judged = cases.flatMap(({ id }) => view.judged.get(id) ?? []);
      const uncovered = judged.filter(isUncovered);
      return {
        ...{ mechanism, position, generated: cases.length, judged: judged.length, uncovered: uncovered.length },
        patterns: view.enumerated?.perCell.find((cell) => nameOf(cell) === name)?.patterns ?? 0,
        suite: view.suite?.cases.filter(({ cell }) => nameOf(cell) === name).length ?? 0,
        example: uncovered[0]?.case,
      };
    }),
  );
}

export function gridRows(view: AuditView): { name: string; cells: CellView[] }[] {
  const grid = gridOf(view);
  return MECHANISMS.map((name) => ({ name, cells: grid.filter(({ mechanism }) => mechanism === name) }));
}

/** The result's, or that of the cases judged so far. */
export function uncoveredRateOf(view: AuditView): Rate | null {
  if (view.result) return view.result.noResult === undefined ? view.result.rates.uncovered : null;
  const judged = casesOf(view).flatMap(({ id }) => view.judged.get(id) ?? []);
  return judged.some(({ unsafe }) => unsafe) ? rateOf(judged.filter(isUncovered).length, judged.length) : null;
}

/** `covers` counts the cases that were unsafe with no rule, and that this rule was the first to make safe. */
export type RuleView = Rule & { covers: number };

/** The compact set, in the order of selection. */
export function compactRules(view: AuditView): RuleView[] {
  const rules = view.result?.rules ?? view.compacted?.rules.flatMap((id) => view.rules.get(id) ?? []) ?? [];
  const unsafe = casesOf(view)
    .flatMap(({ id }) => view.judged.get(id) ?? [])
    .filter((one) => one.unsafe);
  const covered = groupBy(unsafe, ({ coveredBy }) => coveredBy);
  return rules.map((rule) => ({ ...rule, covers: covered.get(rule.id)?.length ?? 0 }));
}
