import { shorten } from "../../../../support/text.js";
import { rateCells } from "../../../../ui/format.js";
import { spentSentence } from "../../../../ui/report/common/top.js";
import { bullets, figureTable, reportLines, table } from "../../../../ui/report/markdown/blocks.js";
import { code, text } from "../../../../ui/report/markdown/text.js";
import { alike, byOutcome } from "../statistics.js";
import { conditionsOf, groupText, memorySentence, playersNote } from "../text.js";
import type { Report } from "./reported.js";

export function toMarkdown(report: Report): string[] {
  const { view, bugs, figures, commands } = report;
  const items = alike(bugs).map((group) => {
    const [bug] = group;
    const assumed = `Assumed in ${code(shorten(bug.id, 80))}: ${text(shorten(bug.assumption, 200))}`;
    return `${text(`${bug.severity}, ${groupText(group)}. ${conditionsOf(bug)}`)} ${assumed}`;
  });
  const outcomes = byOutcome(view).map(({ outcome, rate }) => [outcome, ...rateCells(rate)]);
  const blocks = [
    figureTable(figures),
    [text(`${playersNote(view)} ${view.spent.calls > 0 ? spentSentence(view) : ""}`)],
    ["### Bugs, worst first", "", ...bullets(items, "None was found.")],
    ["### Trials", "", ...table(["Outcome", "Rate", "Trials", "95% interval"], outcomes)],
    view.result ? ["### Memory", "", text(memorySentence(view.result))] : [],
  ];
  return reportLines(report, blocks, commands);
}
