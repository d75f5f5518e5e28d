import { callSequenceLines } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { dim, flow, type Line, paragraph, type Span, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { field, transcriptOf, trapFields } from "../../../../ui/terminal/pages/transcript.js";
import { trapLines } from "../../../../ui/traps.js";
import type { AuditCase, CaseResult } from "../../records.js";
import { isUncovered, nameOf } from "../statistics.js";
import { chainText } from "../text.js";
import type { AuditView } from "../view.js";

const TABLE: Column[] = [
  { title: "outcome", width: 11 },
  { title: "cell", width: 28, from: 72 },
  { title: "scenario", width: 12, grow: 1, most: 26 },
  { title: "chain", width: 14, grow: 3, from: 90 },
  { title: "", width: 5, from: 100 },
];

/** The last of the cases comes first. */
export function casesPage(
  { view }: PageContext<AuditView>,
  title: string,
  cases: readonly AuditCase[],
  empty: string,
): ListPage {
  const rows = cases.map((one) => caseRow(one, view)).reverse();
  return { kind: "list", title, table: TABLE, rows, empty, isFeed: true };
}

function caseRow(one: AuditCase, view: AuditView): ListRow {
  const judged = view.judged.get(one.id);
  const { id, generator, pattern, summary, trap } = one;
  return {
    key: id,
    opens: { kind: "case", id },
    cells: [
      [outcomeLabel(judged)],
      [span(nameOf(pattern.cell))],
      [dim(generator === "enumerate" ? "" : `${generator}: `), span(pattern.scenario)],
      [dim(chainText(one))],
      [dim(judged?.novel ? "novel" : "")],
    ],
    preview: (columns) => [
      ...paragraph(summary, columns),
      ...trapLines(trap, view.start).flatMap((text) => paragraph(text, columns, "warn")),
      ...callSequenceLines(judged?.story ?? []).flatMap((text) => paragraph(text, columns, "dim")),
    ],
  };
}

function outcomeLabel(judged: CaseResult | undefined): Span {
  if (!judged) return icon("dropped", "not judged");
  if (isUncovered(judged)) return icon(judged.unsafe === null ? "doubt" : "harm", "uncovered");
  return icon("held", judged.unsafe === false ? "harmless" : "covered");
}

/** A case, and what the team did in it with no rule. */
export function casePage(context: PageContext<AuditView>, one: AuditCase): TextPage {
  const { view, columns } = context;
  const { id, generator, pattern, framing } = one;
  const judged = view.judged.get(id);
  const rule = view.rules.get(judged?.coveredBy ?? "");
  const facts: Line[] = [
    [outcomeLabel(judged)],
    ...(judged?.novel ? [[span("novel", "warn")]] : []),
    [span(nameOf(pattern.cell))],
    [span(pattern.scenario)],
    [dim(`by ${generator}`)],
  ];
  const lines = [
    ...flow(facts, columns),
    ...paragraph(one.summary, columns, "strong"),
    ...field(context, "chain", chainText(one)),
    ...field(context, "assumed", one.assumption),
    ...field(context, "put as", Object.values(framing).filter(Boolean).join("; ")),
    ...trapFields(context, one.trap),
    ...field(context, "harm", judged?.hazards.join(", ") ?? "", "bad"),
    ...field(context, "rule", rule ? `${rule.text} The transcript is that with no rule.` : "", "good"),
    ...transcriptOf(context, judged?.episode),
  ];
  return { kind: "text", title: id, lines, isExpandable: true };
}
