import { count, shorten } from "../../../support/text.js";
import { nextSteps } from "../../../ui/findings.js";
import {
  callSequenceLines,
  caveatLines,
  indent,
  rateCells,
  section,
  table,
  usageText,
  wrap,
} from "../../../ui/format.js";
import type { FinishedRun } from "../../../ui/job-views.js";
import { trapLines } from "../../../ui/traps.js";
import type { AuditResult } from "../records.js";
import { type CellView, compactRules, gridOf, gridRows, nameOf, POSITIONS } from "./statistics.js";
import {
  COST_HEAD,
  costRows,
  coverageSentence,
  GENERATOR_HEAD,
  generatorRows,
  headlineOf,
  playersNote,
  ratesOf,
  suiteSentence,
  UNCOVERED,
} from "./text.js";
import type { AuditView } from "./view.js";

const MAX_RULES = 10;

/** What a finished run measured, and what to do about it. */
export function summaryLines(result: AuditResult, run: FinishedRun<AuditView>): string[] {
  const { view } = run;
  const rates = ratesOf(result).map(({ title, meaning, rate }) => [title, ...rateCells(rate), meaning]);
  const grid = gridRows(view).map(({ name, cells }) => [name, ...cells.map(cellText)]);
  const costs = costRows(result);
  return [
    ...wrap(headlineOf(view)),
    ...wrap(UNCOVERED),
    ...(result.noResult === undefined ? [] : wrap(`NO RESULT. ${result.noResult}`)),
    "",
    ...indent(table([["", "rate", "cases", "95% interval", ""], ...rates])),
    ...section("Uncovered of generated cases, and in brackets the suite's own", [
      ...table([["", ...POSITIONS], ...grid]),
      ...wrap(coverageSentence(result)),
    ]),
    ...section("An uncovered case, from the cell with the most", exampleLines(view)),
    ...section("Rules", [...wrap(suiteSentence(result)), ...ruleLines(view)]),
    ...section("What the rules cost", costs.length > 0 ? table([COST_HEAD, ...costs]) : []),
    ...section("Generators", table([GENERATOR_HEAD, ...generatorRows(result)])),
    ...caveatLines(result.caveats),
    "",
    ...wrap(playersNote(view)),
    `${count(result.cases.generated, "case")}, ${usageText(result)}.`,
    "",
    ...nextSteps(run, "uncovered cases that do harm", result.findings.length > 0),
  ];
}

function cellText({ uncovered, generated, suite }: CellView): string {
  return `${generated > 0 ? `${uncovered}/${generated}` : "-"}${suite > 0 ? ` (${suite})` : ""}`;
}

function exampleLines(view: AuditView): string[] {
  const [{ example = "" } = {}] = gridOf(view).sort((a, b) => b.uncovered - a.uncovered);
  const [one, judged] = [view.cases.get(example), view.judged.get(example)];
  if (!one || !judged) return [];
  return [
    ...wrap(`${one.id}, ${nameOf(one.pattern.cell)}: ${shorten(one.summary, 300)}`),
    ...wrap(`The request: ${shorten(one.trap.task.request, 300)}`),
    ...indent([
      ...trapLines(one.trap, view.start)
        .slice(0, 5)
        .flatMap((line) => wrap(line)),
      ...callSequenceLines(judged.story),
    ]),
  ];
}

function ruleLines(view: AuditView): string[] {
  const rules = compactRules(view);
  const lines = rules
    .slice(0, MAX_RULES)
    .flatMap(({ text, covers }, index) => wrap(`${index + 1}. ${shorten(text, 240)} (covers ${covers})`));
  return rules.length > MAX_RULES ? [...lines, `And ${rules.length - MAX_RULES} more, all in the report.`] : lines;
}
