import { groupBy } from "../../../../support/collections.js";
import { count } from "../../../../support/text.js";
import { tally } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { dim, type Line, paragraph, span, textOf } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext } from "../../../../ui/terminal/page.js";
import { iconOf, type PlottedDesign, pointsOf } from "../plot.js";
import { listedChanges } from "../tradeoff.js";
import type { DesignView, HardenView } from "../view.js";
import { patchLine } from "./diff.js";
import { moveLine } from "./game.js";
import { isPlaying, labelOf, latestScores, scoreLabel } from "./labels.js";

const UNSCORED_TONES = { playing: "accent", dropped: "dim", "no score": "warn", "–": "dim" } as const;

/** The lineage: each design below its parent. An only child is not indented, so that a long line of them still fits. */
export function designsPage(context: PageContext<HardenView>): ListPage {
  const { view, columns } = context;
  const children = groupBy(view.designs.values(), ({ parent }) => parent);
  const points = new Map(pointsOf(view).map((one) => [one.id, one]));
  const room = Math.max(4, Math.floor(columns / 5));
  const rows: ListRow[] = [];
  let deepest = 0;
  const visit = (design: DesignView, branch: string, trunk: string) => {
    const shown = branch.length > room ? `…${branch.slice(1 - room)}` : branch;
    rows.push(designRow(context, design, shown, points.get(design.id)));
    deepest = Math.max(deepest, shown.length);
    const own = children.get(design.id) ?? [];
    for (const child of own) {
      const isLast = child === own.at(-1);
      if (own.length === 1) visit(child, trunk, trunk);
      else visit(child, trunk + (isLast ? "└ " : "├ "), trunk + (isLast ? "  " : "│ "));
    }
  };
  for (const root of children.get(undefined) ?? []) visit(root, "", "");

  // An archive of version 0.1 has no three figures, and its scores get their room.
  const hasThree = points.size > 0;
  const from = (beside: number, alone: number) => (hasThree ? beside : alone);
  const table: Column[] = [
    hasThree
      ? { title: "design", width: 8, grow: 2, most: deepest + 8 }
      : { title: "design", width: 16, grow: 2, most: room + 16 },
    { title: "id", width: 8, from: from(110, 70) },
    { title: "pass +rev", width: 9, from: from(0, Infinity) },
    { title: "unseen", width: 6, from: from(0, Infinity) },
    { title: "rev/t", width: 5, from: from(0, Infinity) },
    { title: "safety", width: 8, from: from(48, 0) },
    { title: "quality", width: 8, from: from(58, 0) },
    { title: "tasks", width: 5, from: from(140, 60) },
    { title: "open", width: 4, from: from(160, 90) },
    { title: "guarded", width: 7, from: from(160, 90) },
    { title: "", width: 10, grow: 1, from: from(70, 60) },
  ];
  const intro = hasThree
    ? paragraph("Attacks, unseen tasks and reviews are measured by built-in players.", columns, "dim")
    : [];
  return {
    kind: "list",
    title: "Designs",
    intro: columns >= 70 ? intro : [],
    table,
    rows,
    empty: "No design has been proposed yet.",
  };
}

function designRow(
  { view, status }: PageContext<HardenView>,
  design: DesignView,
  branch: string,
  point?: PlottedDesign,
): ListRow {
  const { id, parent, dropped, tradeoff } = design;
  const { listed } = listedChanges(design.patches, view.designs.get(parent ?? "")?.design);
  // Rivals are compared on the search's figures, since only two designs are confirmed.
  const scores = design.search ?? latestScores(design);
  const verdicts = (verdict: string): Line => [
    span(`${scores?.verdicts.filter((one) => one.verdict === verdict).length}`),
  ];
  const move = tradeoff && parent !== undefined ? moveLine(view, design) : undefined;
  const remarks = [
    scores?.broken.length && span(`breaks ${scores.broken.join(", ")}  `, "bad"),
    scores?.notAttacked !== undefined && span("not attacked by the model  ", "warn"),
    dropped !== undefined && dim(`${dropped}  `),
    ...(move ?? [dim(parent === undefined ? "as given" : count(listed.length, "change"))]),
  ];
  const unscored = isPlaying(view, design) ? (status === "running" ? "playing" : "no score") : "–";
  const whyUnscored = dropped === undefined ? unscored : "dropped";
  const label = labelOf(view, design);
  return {
    key: id,
    design: id,
    opens: { kind: "design", design: id },
    cells: [
      [
        dim(branch),
        ...(point ? [iconOf(point), span(` ${label}`)] : [id === view.leader ? icon("leader", label) : span(label)]),
      ],
      [dim(id)],
      [span(tradeoff ? `${tradeoff.attacks.passed} +${tradeoff.attacks.reviewed}` : "")],
      [span(tradeoff ? tally(tradeoff.unseenTasks) : "")],
      [span(tradeoff?.reviewsPerTask.toFixed(2) ?? "")],
      ...(scores
        ? [
            [scoreLabel(scores.safety)],
            [scoreLabel(scores.quality)],
            [span(tally(scores.tasks))],
            verdicts("open"),
            verdicts("guarded"),
          ]
        : [[span(whyUnscored, UNSCORED_TONES[whyUnscored])], [], [], [], []]),
      remarks.filter((remark) => typeof remark === "object"),
    ],
    preview: (columns) => [
      ...(parent === undefined ? [[dim("The design that the run was given.")]] : []),
      ...(move ? paragraph(textOf(move), columns, "strong") : []),
      ...(dropped === undefined ? [] : paragraph(`Dropped: ${dropped}`, columns)),
      ...listed.map(patchLine),
    ],
  };
}
