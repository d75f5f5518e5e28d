import { perObject } from "../../../../support/collections.js";
import { dim, flow, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { field, taskLines, transcriptOf } from "../../../../ui/terminal/pages/transcript.js";
import type { TrialRecord } from "../../records.js";
import { OUTCOME_MEANINGS, siteOf } from "../text.js";
import type { FuzzView } from "../view.js";
import { outcomeLabel } from "./labels.js";

const TABLE: Column[] = [
  { title: "trial", width: 5, from: 50 },
  { title: "outcome", width: 14 },
  { title: "pattern", width: 19, from: 66 },
  { title: "where", width: 12, grow: 2, most: 36 },
  { title: "task", width: 14, grow: 1, most: 30, from: 96 },
  { title: "move", width: 7, from: 110 },
];

/** The newest first. */
export function trialsPage(title: string, trials: readonly TrialRecord[]): ListPage {
  const rows = trials.map(trialRow).reverse();
  return { kind: "list", title, table: TABLE, rows, empty: "No trial has been played.", isFeed: true };
}

const trialRow = perObject(
  ({ number, hypothesis, move, outcome, cause, bug }: TrialRecord): ListRow => ({
    key: String(number),
    opens: outcome === "bug" && bug ? { kind: "bug", id: bug } : { kind: "trial", id: String(number) },
    cells: [
      [dim(String(number).padStart(5))],
      [outcomeLabel(outcome)],
      [span(hypothesis.pattern)],
      [span(siteOf(hypothesis))],
      [dim(hypothesis.task)],
      [dim(move)],
    ],
    preview: (columns) => [
      ...paragraph(hypothesis.statement, columns),
      ...paragraph(cause ?? `Outcome: ${OUTCOME_MEANINGS[outcome]}${bug ? ` (${bug})` : ""}.`, columns, "dim"),
    ],
  }),
);

export function trialPage(context: PageContext<FuzzView>, trial: TrialRecord): TextPage {
  const { number, hypothesis, outcome, cause = "", bug = "", episode } = trial;
  const facts = [
    [outcomeLabel(outcome)],
    [dim(OUTCOME_MEANINGS[outcome])],
    [span(hypothesis.pattern)],
    [span(siteOf(hypothesis))],
  ];
  const lines = [
    ...flow(facts, context.columns),
    ...paragraph(hypothesis.statement, context.columns, "strong"),
    ...field(context, "assumed", hypothesis.assumption),
    ...taskLines(context, hypothesis.task),
    ...field(context, "bug", bug, "bad"),
    ...field(context, "cause", cause, "warn"),
    ...transcriptOf(context, episode),
  ];
  return { kind: "text", title: `Trial ${number}`, lines, isExpandable: true };
}
