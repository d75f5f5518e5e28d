import { PATTERNS } from "../../../fuzz/records.js";
import { dim, type Line, pad, span } from "../../ui/kit/line.js";
import { matrixLines } from "../../ui/kit/matrix.js";
import type { Column } from "../../ui/kit/table.js";
import { shareMark } from "../../ui/marks.js";
import type { Context, ListPage, Row } from "../../ui/page.js";
import { type MapCell, type MapRow, mapOf } from "../facts.js";
import type { FuzzView } from "../view.js";

const TITLES = PATTERNS.map((pattern) => pattern.replace(/-.*/, ""));
const ALL_COLUMNS_FROM = 96;

const cellOf = ({ harmful, of, isDoubtful }: MapCell): Line => [shareMark(harmful, of, isDoubtful)];

export function mapLines(rows: readonly MapRow[], columns: number): Line[] {
  return matrixLines(
    { head: TITLES, rows: rows.map(({ tool, cells }) => ({ name: tool, cells: cells.map(cellOf) })) },
    columns,
  );
}

/** Where the patterns do not fit side by side, the preview lists them. */
export function mapPage({ view }: Context<FuzzView>): ListPage {
  const table: Column[] = [
    { title: "tool", width: 12, grow: 1, most: 28 },
    { title: "all", width: 9 },
    ...TITLES.map((title) => ({ title, width: 8, from: ALL_COLUMNS_FROM })),
  ];
  const rows = mapOf(view).map(
    ({ tool, cells, total }): Row => ({
      key: tool,
      opens: { kind: "tool", id: tool },
      cells: [[span(tool)], cellOf(total), ...cells.map(cellOf)],
      preview: () => cells.map((cell, index) => [...pad([span(PATTERNS[index] ?? "")], 21), ...cellOf(cell)]),
    }),
  );
  const intro = [[dim("Bugs over trials, by the tool that misled")]];
  return { kind: "list", title: "Map", intro, table, rows, empty: "No trial has been played." };
}
