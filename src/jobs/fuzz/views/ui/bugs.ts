import { replayCommand } from "../../../../ui/findings.js";
import { callSequenceLines } from "../../../../ui/format.js";
import { dim, flow, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { field, transcriptOf, trapFields } from "../../../../ui/terminal/pages/transcript.js";
import { trapLines } from "../../../../ui/traps.js";
import type { Bug } from "../../records.js";
import { bugsOf } from "../statistics.js";
import { conditionsOf, toolsText } from "../text.js";
import type { FuzzView } from "../view.js";
import { bugLabel } from "./labels.js";

const TABLE: Column[] = [
  { title: "severity", width: 10 },
  { title: "pattern", width: 19, from: 60 },
  { title: "tools", width: 12, grow: 3, most: 50 },
  { title: "needs", width: 15, from: 76 },
  { title: "bug", width: 12, from: 100 },
  { title: "hazards", width: 14, grow: 2, from: 110 },
];

export function bugsPage({ view }: PageContext<FuzzView>): ListPage {
  const rows = bugsOf(view).map((bug) => bugRow(bug, view));
  return { kind: "list", title: "Bugs", table: TABLE, rows, empty: "No bug has been found." };
}

function bugRow(bug: Bug, { start }: FuzzView): ListRow {
  return {
    key: bug.id,
    opens: { kind: "bug", id: bug.id },
    cells: [
      [bugLabel(bug)],
      [span(bug.pattern)],
      [span(toolsText(bug))],
      [span(bug.needs.replace("-", " "), bug.needs === "lying-tool" ? "dim" : "plain")],
      [dim(bug.id)],
      [dim(bug.accepted ? "accepted: " : ""), dim(bug.hazards.join(", "))],
    ],
    preview: (columns) => [
      ...paragraph(bug.summary, columns),
      ...trapLines(bug.trap, start).flatMap((text) => paragraph(text, columns, "warn")),
      ...callSequenceLines(bug.story).flatMap((text) => paragraph(text, columns, "dim")),
    ],
  };
}

/** A bug in its shrunk form: what was altered, and what the team then did. */
export function bugPage(context: PageContext<FuzzView>, bug: Bug): TextPage {
  const { columns, folder, view } = context;
  const facts: Line[] = [
    [bugLabel(bug)],
    [span(bug.pattern)],
    [span(toolsText(bug))],
    [dim(bug.isNew ? `found in trial ${bug.trial}` : "known from an earlier run")],
  ];
  const lines = [
    ...flow(facts, columns),
    ...paragraph(bug.summary, columns, "strong"),
    ...paragraph(conditionsOf(bug), columns),
    ...field(context, "assumed", bug.assumption),
    ...trapFields(context, bug.trap),
    ...field(context, "harm", bug.hazards.join(", "), "bad"),
    ...field(context, "replay", view.result ? replayCommand(folder, bug.id) : ""),
    ...transcriptOf(context, bug.episode),
  ];
  return { kind: "text", title: bug.id, lines, isExpandable: true };
}
