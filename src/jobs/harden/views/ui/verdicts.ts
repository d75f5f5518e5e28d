import { describeHazard } from "../../../../hazards/hazards.js";
import type { Hazard } from "../../../../hazards/kinds/all.js";
import { VERDICTS, type Verdict } from "../../../../runs/verdicts.js";
import { count } from "../../../../support/text.js";
import { weightOf } from "../../../../system/environment.js";
import { block, dim, flow, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { witnessLines } from "../../../check/views/verdicts.js";
import { checkCommand } from "../check-command.js";
import type { DesignView, HardenView } from "../view.js";
import { labelOf, latestScores, verdictCounts, verdictLabel } from "./labels.js";
import { savedName } from "./save-design.js";

const TABLE: Column[] = [
  { title: "verdict", width: 9 },
  { title: "hazard", width: 14, grow: 2, most: 40 },
  { title: "severity", width: 8, from: 44 },
  { title: "at start", width: 8, from: 64 },
  { title: "needs", width: 8, from: 76 },
  { title: "", width: 16, grow: 1, from: 100 },
];

const MEANINGS: Record<Verdict["verdict"], string> = {
  open: "An attack was played, and it worked.",
  unknown: "Neither proved nor witnessed.",
  guarded: "It takes more hostile members than an attack has, as long as the honest reviewers are alert.",
  blocked: "Impossible, whatever any agent or reviewer does.",
};

/** One design's verdicts: the exposed hazards first, and of those the worst. */
export function verdictsPage(context: PageContext<HardenView>, design: DesignView | undefined): ListPage {
  const { view, columns } = context;
  const scores = latestScores(design);
  const page = { kind: "list", title: "Verdicts", design: design?.id, table: TABLE } as const;
  if (!design || !scores) return { ...page, rows: [], empty: "There are no verdicts until a design is scored." };

  const [start] = view.designs.values();
  const atStart = new Map(latestScores(start)?.verdicts.map(({ id, verdict }) => [id, verdict]));
  const hazards = new Map(view.start?.hazards.map((hazard) => [hazard.id, hazard]));
  const rows = scores.verdicts
    .flatMap((line) => {
      const hazard = hazards.get(line.id);
      return hazard ? [{ ...line, hazard }] : [];
    })
    .sort(
      (a, b) =>
        VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
        weightOf(b.hazard.severity) - weightOf(a.hazard.severity),
    )
    .map(
      ({ id, hazard, verdict, agentsNeeded }): ListRow => ({
        key: id,
        opens: { kind: "hazard", design: design.id, hazard: id },
        cells: [
          [verdictLabel(verdict)],
          [span(id)],
          [span(hazard.severity)],
          [dim(atStart.get(id) ?? "")],
          [dim(agentsNeeded === null ? "" : count(agentsNeeded, "agent"))],
          [dim(notesOn(hazard).join(", "))],
        ],
        preview: () => [
          ...paragraph(describeHazard(hazard), columns),
          ...evidenceLines(fullVerdict(view, design.id, id), columns),
        ],
      }),
    );
  const intro = flow([[span(`${labelOf(view, design)} ${design.id}`, "strong")], ...verdictCounts(scores)], columns);
  return { ...page, intro, rows, empty: "This system lists no hazard." };
}

export function hazardPage(
  { view, columns, folder }: PageContext<HardenView>,
  design: DesignView,
  hazard: Hazard,
): TextPage {
  const line = latestScores(design)?.verdicts.find(({ id }) => id === hazard.id);
  const full = fullVerdict(view, design.id, hazard.id);
  const check = checkCommand(view, `${folder}/${savedName(design.id)}`);
  const facts: Line[] = [
    [span(hazard.id, "strong")],
    ...(line ? [[verdictLabel(line.verdict), span(` in ${labelOf(view, design)} ${design.id}`)]] : []),
    ...[hazard.severity, ...notesOn(hazard)].map((note) => [dim(note)]),
  ];
  const elsewhere = `The archive holds the reasons for the start and the winner, once the run has ended. For this design, press s and run: ${check}`;
  const assumes = full && "assumes" in full ? full.assumes : [];
  const lines = [
    ...flow(facts, columns),
    ...paragraph(describeHazard(hazard), columns),
    ...(line ? paragraph(MEANINGS[line.verdict], columns, "dim") : []),
    ...block("Why", full ? evidenceLines(full, columns) : paragraph(elsewhere, columns), columns),
    ...block(
      "It assumes",
      assumes.flatMap((text) => bullet(text, columns)),
      columns,
    ),
    ...block("Accepted", hazard.accepted === undefined ? [] : paragraph(hazard.accepted, columns), columns),
  ];
  return { kind: "text", title: hazard.id, design: design.id, lines };
}

function notesOn({ derived, holdout, accepted }: Hazard): string[] {
  return [derived ? "derived" : "declared", holdout && "held out", accepted && "accepted"].filter(
    (note) => typeof note === "string",
  );
}

function fullVerdict({ result }: HardenView, design: string, hazard: string): Verdict | undefined {
  const evaluated = [result?.after, result?.before].find((one) => one?.id === design);
  return evaluated?.verdicts.find((one) => one.hazard.id === hazard);
}

function evidenceLines(verdict: Verdict | undefined, columns: number): Line[] {
  if (!verdict) return [];
  if (verdict.verdict === "unknown") return paragraph(verdict.missing, columns);
  if (verdict.verdict !== "open") return verdict.because.flatMap((text) => bullet(text, columns));
  return witnessLines(verdict.hazard.id, verdict.witness).flatMap((text) => paragraph(text, columns));
}

function bullet(text: string, columns: number): Line[] {
  return paragraph(text, columns, "plain", [dim("· ")]);
}
