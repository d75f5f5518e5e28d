import { shareLabel } from "../../../../ui/terminal/icons.js";
import { dim, type Line, pad, span, widthOf } from "../../../../ui/terminal/kit/line.js";
import { matrixLines } from "../../../../ui/terminal/kit/matrix.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext } from "../../../../ui/terminal/page.js";
import { PATTERNS } from "../../records.js";
import { type MapCell, type MapRow, mapOf } from "../statistics.js";
import type { FuzzView } from "../view.js";

const TITLES = PATTERNS.map((pattern) => pattern.replace(/-.*/, ""));
const TOOL_COLUMNS = 12;

const cellOf = ({ harmful, of, isDoubtful }: MapCell): Line => [shareLabel(harmful, of, isDoubtful)];

export function mapLines(rows: readonly MapRow[], columns: number): Line[] {
  return matrixLines(
    { head: TITLES, rows: rows.map(({ tool, cells }) => ({ name: tool, cells: cells.map(cellOf) })) },
    columns,
  );
}

/** Where the patterns do not fit side by side, the preview lists them. */
export function mapPage({ view, columns }: PageContext<FuzzView>): ListPage {
  const map = mapOf(view);
  const width = Math.max(7, ...map.flatMap(({ cells }) => cells.map((cell) => widthOf(cellOf(cell)))));
  const from = 2 + TOOL_COLUMNS + PATTERNS.length * (width + 2);
  const isNarrow = columns < from;
  const table: Column[] = [
    { title: "tool", width: TOOL_COLUMNS, grow: 1, most: 28 },
    { title: "all", width: 9, from: isNarrow ? 0 : from + 20 },
    ...TITLES.map((title) => ({ title, width, from })),
  ];
  const listed = (cells: readonly MapCell[]) =>
    cells.map((cell, index) => [...pad([span(PATTERNS[index] ?? "")], 21), ...cellOf(cell)]);
  const rows = map.map(
    ({ tool, cells, total }): ListRow => ({
      key: tool,
      opens: { kind: "tool", id: tool },
      cells: [[span(tool)], cellOf(total), ...cells.map(cellOf)],
      preview: () => (isNarrow ? listed(cells) : []),
    }),
  );
  const intro = [[dim("Bugs over trials, by the tool that misled")]];
  return { kind: "list", title: "Map", intro, table, rows, empty: "No trial has been played." };
}
