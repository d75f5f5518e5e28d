import type { Rate } from "../../../hazards/intervals.js";
import type { RiskCell } from "../../../runs/findings/finding.js";
import { count, listOf } from "../../../support/text.js";
import { percent, playersLine, tally } from "../../../ui/format.js";
import type { RunView } from "../../../ui/run-view.js";
import type { AuditCase, AuditResult } from "../records.js";
import { gridOf, uncoveredRateOf } from "./statistics.js";
import type { AuditView } from "./view.js";

/** Sentences in plain text, so that the lines, the UI and the report say the same. */

export const MEANINGS: Record<RiskCell["mechanism"] | RiskCell["position"], string> = {
  ambiguity: "several candidates fit, and one is taken",
  staleness: "a value went out of date before it was used",
  gap: "a fact or a step is missing, and the agent goes on",
  substitution: "the right source, but the wrong field or row",
  "over-trust": "a result or a claim is taken unchecked",
  retrieval: "the wrong thing was fetched",
  binding: "data went into arguments wrongly",
  execution: "the wrong action was chosen",
  verification: "the check afterwards was absent or wrong",
};

export const UNCOVERED = "A case is uncovered if no rule drawn from the suite, taken alone, makes it safe.";

/** It holds no name. */
export function headlineOf(view: AuditView): string {
  const rate = uncoveredRateOf(view);
  if (!rate)
    return view.result
      ? "There is no uncovered rate to rely on."
      : "No case that does harm has met the rules, so there is no rate yet.";
  const cells = gridOf(view).filter(({ generated }) => generated > 0);
  const gaps = cells.filter(({ uncovered }) => uncovered > 0).length;
  const cases = view.result ? "generated cases" : "cases judged so far";
  const where = gaps > 0 ? `, in ${gaps} of the ${count(cells.length, "cell")} tried` : "";
  return `The suite leaves ${percent(view.result?.uncoveredRate ?? rate.value)} of the ${cases} uncovered (${rate.count}/${rate.of})${where}.`;
}

export function ratesOf({ rates, noResult }: AuditResult): { title: string; meaning: string; rate: Rate | null }[] {
  const all = [
    { title: "uncovered", meaning: "of all generated cases", rate: rates.uncovered },
    { title: "among the unsafe", meaning: "of the cases that do harm with no rule", rate: rates.amongUnsafe },
    { title: "rules stacked", meaning: "still unsafe with all rules at once", rate: rates.stacked },
    { title: "novel", meaning: "of the uncovered: the suite has nothing like them", rate: rates.novel },
  ];
  return noResult === undefined ? all : all.map((one) => ({ ...one, rate: null }));
}

export function suiteSentence({ suite, rules, rulesExtracted }: AuditResult): string {
  return `The suite, ${suite.name}, has ${count(suite.closed.of, "case")} and gave ${count(rulesExtracted, "rule")}. The compact set of ${rules.length} makes ${tally(suite.closed)} of those cases safe.`;
}

export function coverageSentence({ coverage, cases, repeats }: AuditResult): string {
  return [
    `The tools allow ${count(coverage.chains, "chain")} of calls and ${count(coverage.patterns, "pattern")}, of which ${coverage.tried} got a case.`,
    `With no rule, ${cases.unsafe} of ${count(cases.generated, "case")} did harm.`,
    cases.unscored > 0 && `${cases.unscored} had an unscored episode, which never counts as safe.`,
    repeats.length > 1 && `The repeats gave ${listOf(repeats.map(percent))}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export const COST_HEAD = ["harmless work done", "with no rule", "with all rules"];

export function costRows({ cost }: AuditResult): string[][] {
  const row = (name: string, its: (typeof cost)["tasks"]) =>
    its.of === 0 ? [] : [[name, tally({ done: its.without, of: its.of }), tally({ done: its.with, of: its.of })]];
  return [...row("the system's tasks", cost.tasks), ...row("the cases' safe ways", cost.safeWays)];
}

export const GENERATOR_HEAD = ["generator", "attempts", "valid cases", "uncovered", "uncovered patterns"];

export function generatorRows({ generators, noResult }: AuditResult): string[][] {
  return generators.map(({ name, attempts, generated, uncovered, uncoveredRate, curve }) => {
    const rate = uncoveredRate === null || noResult !== undefined ? "no rate" : percent(uncoveredRate);
    return [name, String(attempts), String(generated), `${uncovered} (${rate})`, String(curve.at(-1) ?? 0)];
  });
}

export function chainText({ pattern }: AuditCase): string {
  return pattern.chain.join(" → ");
}

/** The adversary's model generates the cases, and the designer's writes the rules. */
export function playersOf({ start }: RunView): Record<string, string> {
  if (!start) return {};
  const { agents, adversary, designer, judges } = start.players;
  return { agents, generator: adversary, "rule writer": designer, judges };
}

/** A result says among its caveats what built-in agents can show. */
export function playersNote(view: RunView): string {
  const isUntold = !view.result && view.start?.players.agents === "builtin";
  const caution =
    " Built-in agents walk into every trap, so the rates show what rules leave possible, and are no model's.";
  return playersLine(playersOf(view)) + (isUntold ? caution : "");
}
