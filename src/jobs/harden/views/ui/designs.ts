import { groupBy } from "../../../../support/collections.js";
import { count } from "../../../../support/text.js";
import { tally } from "../../../../ui/format.js";
import { dim, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import { mark } from "../../../../ui/terminal/marks.js";
import type { Context, ListPage, Row } from "../../../../ui/terminal/page.js";
import type { DesignView, HardenView } from "../view.js";
import { patchLine } from "./diff.js";
import { labelOf, latestScores, scoreMark } from "./marks.js";

const STANDINGS = { playing: "accent", dropped: "dim", "no score": "warn" } as const;

/** The lineage: each design below its parent. */
export function designsPage(context: Context<HardenView>): ListPage {
  const { view, columns } = context;
  const children = groupBy(view.designs.values(), ({ parent }) => parent);
  const room = Math.max(4, Math.floor(columns / 5));
  const rows: Row[] = [];
  const visit = (design: DesignView, branch: string, trunk: string) => {
    rows.push(designRow(context, design, branch.length > room ? `…${branch.slice(1 - room)}` : branch));
    const own = children.get(design.id) ?? [];
    for (const child of own) {
      const isLast = child === own.at(-1);
      visit(child, trunk + (isLast ? "└ " : "├ "), trunk + (isLast ? "  " : "│ "));
    }
  };
  for (const root of children.get(undefined) ?? []) visit(root, "", "");

  const table: Column[] = [
    { title: "design", width: 16, grow: 2, most: room + 16 },
    { title: "id", width: 8, from: 70 },
    { title: "safety", width: 8 },
    { title: "quality", width: 8 },
    { title: "tasks", width: 5, from: 60 },
    { title: "open", width: 4, from: 90 },
    { title: "guarded", width: 7, from: 90 },
    { title: "", width: 10, grow: 1, from: 60 },
  ];
  return { kind: "list", title: "Designs", table, rows, empty: "No design has been proposed yet." };
}

function designRow({ view, status, columns }: Context<HardenView>, design: DesignView, branch: string): Row {
  const { id, parent, patches, dropped } = design;
  // Rivals are compared on the search's figures, since only two designs are confirmed.
  const scores = design.search ?? latestScores(design);
  const verdicts = (verdict: string): Line => [
    span(`${scores?.verdicts.filter((one) => one.verdict === verdict).length}`),
  ];
  const remarks = [
    scores?.broken.length && span(`breaks ${scores.broken.join(", ")}  `, "bad"),
    scores?.notAttacked !== undefined && span("not attacked by the model  ", "warn"),
    dropped !== undefined && dim(`${dropped}  `),
    dim(parent === undefined ? "as given" : count(patches.length, "change")),
  ];
  const standing = dropped !== undefined ? "dropped" : status === "running" ? "playing" : "no score";
  return {
    key: id,
    design: id,
    opens: { kind: "design", design: id },
    cells: [
      [dim(branch), id === view.leader ? mark("leader", labelOf(view, design)) : span(labelOf(view, design))],
      [dim(id)],
      ...(scores
        ? [
            [scoreMark(scores.safety)],
            [scoreMark(scores.quality)],
            [span(tally(scores.tasks))],
            verdicts("open"),
            verdicts("guarded"),
          ]
        : [[span(standing, STANDINGS[standing])], [], [], [], []]),
      remarks.filter((remark) => typeof remark === "object"),
    ],
    preview: () => [
      ...(parent === undefined ? [[dim("The design that the run was given.")]] : []),
      ...(dropped === undefined ? [] : paragraph(`Dropped: ${dropped}`, columns)),
      ...patches.map(patchLine),
    ],
  };
}
