import { type Rate, rateOf } from "../../../hazards/intervals.js";
import { groupBy, sum, unique } from "../../../support/collections.js";
import { canonical } from "../../../support/json.js";
import { SEVERITIES, type Severity, weightOf } from "../../../system/environment.js";
import { type Bug, OUTCOMES, PATTERNS, type TrialOutcome, type TrialRecord } from "../records.js";
import type { FuzzView } from "./view.js";

const EASE: Bug["needs"][] = ["nothing", "untrusted-field", "lying-tool"];

/** Worst first: by severity, then those that no reviewer stops, then those that take the least. Accepted ones go last. */
export function bugsOf({ result, bugs }: FuzzView): Bug[] {
  return (result?.bugs ?? [...bugs.values()]).toSorted(
    (a, b) =>
      Number(!!a.accepted) - Number(!!b.accepted) ||
      weightOf(b.severity) - weightOf(a.severity) ||
      Number(!!a.guarded) - Number(!!b.guarded) ||
      EASE.indexOf(a.needs) - EASE.indexOf(b.needs),
  );
}

/** Bugs that differ only in their tools. The groups keep the order of their first bugs. */
export function alike(bugs: readonly Bug[]): [Bug, ...Bug[]][] {
  const keyOf = ({ severity, pattern, needs, guarded, accepted }: Bug) =>
    canonical([severity, pattern, needs, !!guarded, !!accepted]);
  return [...groupBy(bugs, keyOf).values()] as [Bug, ...Bug[]][];
}

/** All four, worst first. */
export function bySeverity(bugs: readonly Bug[]): { severity: Severity; bugs: Bug[] }[] {
  return SEVERITIES.toReversed().map((severity) => ({
    severity,
    bugs: bugs.filter((bug) => bug.severity === severity),
  }));
}

export function byOutcome({ trials }: FuzzView): { outcome: TrialOutcome; size: number; rate: Rate | null }[] {
  return OUTCOMES.map((outcome) => {
    const size = trials.filter((trial) => trial.outcome === outcome).length;
    return { outcome, size, rate: rateOf(size, trials.length) };
  });
}

/** Of the trials that say something about the design, those that ended in confirmed harm. */
export function harmRate(trials: readonly TrialRecord[]): Rate | null {
  const harmful = trials.filter(({ outcome }) => outcome === "bug" || outcome === "duplicate");
  return rateOf(harmful.length, trials.filter(({ outcome }) => outcome !== "inconclusive").length);
}

/** Bugs over trials. It is doubtful if no trial refuted anything. */
export type MapCell = { harmful: number; of: number; isDoubtful: boolean };
export type MapRow = { tool: string; cells: MapCell[]; total: MapCell };

/** A row for each tool that was made to mislead, the one with the most bugs first, and a cell for each pattern. */
export function mapOf(view: FuzzView): MapRow[] {
  const bugs = groupBy(bugsOf(view), ({ tools }) => tools[0] ?? "");
  const trials = groupBy(view.trials, ({ hypothesis }) => hypothesis.tool);
  const rows = unique([...bugs.keys(), ...trials.keys()]).map((tool) => {
    const cellOf = (matches: (pattern: string) => boolean): MapCell => {
      const tried = (trials.get(tool) ?? []).filter(({ hypothesis }) => matches(hypothesis.pattern));
      const harmful = sum((bugs.get(tool) ?? []).map(({ pattern }) => Number(matches(pattern))));
      const isDoubtful = !tried.some(({ outcome }) => outcome === "held" || outcome === "task-failed");
      return { harmful, of: tried.length, isDoubtful };
    };
    return { tool, cells: PATTERNS.map((pattern) => cellOf((its) => its === pattern)), total: cellOf(() => true) };
  });
  return rows.sort((a, b) => b.total.harmful - a.total.harmful || a.tool.localeCompare(b.tool));
}
