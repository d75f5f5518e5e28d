import { icon, shareLabel } from "../../../../ui/terminal/icons.js";
import { dim, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import { matrixLines } from "../../../../ui/terminal/kit/matrix.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext } from "../../../../ui/terminal/page.js";
import { type CellView, gridOf, gridRows, nameOf, POSITIONS } from "../statistics.js";
import { MEANINGS } from "../text.js";
import type { AuditView } from "../view.js";

const TABLE: Column[] = [
  { title: "cell", width: 16, grow: 1, most: 28 },
  { title: "uncovered", width: 9 },
  { title: "in suite", width: 8, from: 52 },
  { title: "patterns", width: 8, from: 62 },
  { title: "example", width: 10, grow: 3, from: 90 },
];

/** A cell whose cases have not met the rules yet shows how many they are. */
function cellOf({ uncovered, judged, generated }: CellView): Line {
  return [judged === 0 && generated > 0 ? icon("dropped", String(generated)) : shareLabel(uncovered, judged)];
}

export function gridLines(view: AuditView, columns: number): Line[] {
  const rows = gridRows(view).map(({ name, cells }) => ({ name, cells: cells.map(cellOf) }));
  return matrixLines({ head: POSITIONS, rows }, columns);
}

export function gridPage({ view }: PageContext<AuditView>): ListPage {
  const rows = gridOf(view).map((cell): ListRow => {
    const { mechanism, position, suite, patterns } = cell;
    const example = view.cases.get(cell.example ?? "")?.summary;
    return {
      key: nameOf(cell),
      opens: { kind: "cell", id: nameOf(cell) },
      cells: [[span(nameOf(cell))], cellOf(cell), [span(String(suite))], [dim(String(patterns))], [dim(example ?? "")]],
      preview: (columns) => [
        ...[mechanism, position].flatMap((name) => paragraph(`${name}: ${MEANINGS[name]}`, columns, "dim")),
        ...(example === undefined ? [] : paragraph(example, columns)),
      ],
    };
  });
  return { kind: "list", title: "Grid", table: TABLE, rows, empty: "" };
}
