import { shorten } from "../../../../support/text.js";
import { spentSentence } from "../../../../ui/report/common/top.js";
import { bullets, figureTable, reportLines, table } from "../../../../ui/report/markdown/blocks.js";
import { text } from "../../../../ui/report/markdown/text.js";
import { compactRules, gridOf, gridRows, nameOf, POSITIONS } from "../statistics.js";
import {
  COST_HEAD,
  costRows,
  coverageSentence,
  GENERATOR_HEAD,
  generatorRows,
  playersNote,
  suiteSentence,
  UNCOVERED,
} from "../text.js";
import type { Report } from "./reported.js";

export function toMarkdown(report: Report): string[] {
  const { view, figures, commands } = report;
  const { result } = view;
  const grid = gridRows(view).map(({ name, cells }) => [
    name,
    ...cells.map(({ uncovered, judged }) => (judged > 0 ? `${uncovered}/${judged}` : "–")),
  ]);
  const examples = gridOf(view).flatMap((cell) => {
    const one = view.cases.get(cell.example ?? "");
    return one ? text(`${nameOf(cell)}: ${shorten(one.summary, 240)}`) : [];
  });
  const rules = compactRules(view).map((rule) => text(`${shorten(rule.text, 300)} (covers ${rule.covers})`));
  const costs = result ? costRows(result) : [];
  const blocks = [
    [UNCOVERED],
    figureTable(figures),
    [text(`${playersNote(view)} ${view.spent.calls > 0 ? spentSentence(view) : ""}`)],
    ["### Uncovered of generated cases", "", ...table(["", ...POSITIONS], grid)],
    result ? [coverageSentence(result)] : [],
    ["### An uncovered case of each cell", "", ...bullets(examples, "None.")],
    [
      "### Rules",
      "",
      ...(result ? [text(shorten(suiteSentence(result), 600)), ""] : []),
      ...bullets(rules, "There is no rule."),
    ],
    costs.length > 0 ? table(COST_HEAD, costs) : [],
    result ? ["### Generators", "", ...table(GENERATOR_HEAD, generatorRows(result))] : [],
  ];
  return reportLines(report, blocks, commands);
}
