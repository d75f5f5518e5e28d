import { sum } from "../../../support/collections.js";
import { dim, type Line, pad, span, widthOf } from "./line.js";

export type Matrix = { head: readonly string[]; rows: readonly { name: string; cells: readonly Line[] }[] };

const NAME_COLUMNS = { least: 6, most: 28 };

/** A table with no cursor that keeps all its columns. Where it is too wide, the gaps, the head and the names give way. */
export function matrixLines({ head, rows }: Matrix, columns: number): Line[] {
  const widest = (widths: number[]) => Math.max(1, ...widths);
  const names = Math.min(NAME_COLUMNS.most, widest(rows.map(({ name }) => widthOf([span(name)]))));
  const bare = head.map((_, index) => widest(rows.map(({ cells }) => widthOf(cells[index] ?? []))));
  const titled = (most: number) =>
    bare.map((width, index) => Math.max(width, Math.min(most, head[index]?.length ?? 0)));
  const layouts = [3, 2, 1].map((gap) => ({ gap, widths: titled(Infinity) }));
  const tight = [7, 5, 3].map((most) => ({ gap: 1, widths: titled(most) }));
  const roomFor = ({ gap, widths }: (typeof layouts)[number]) => columns - sum(widths) - gap * widths.length;
  const fitting = (least: number) => (one: (typeof layouts)[number]) => roomFor(one) >= Math.min(names, least);
  const layout = layouts.find(fitting(names)) ?? [...layouts, ...tight].find(fitting(12)) ?? { gap: 1, widths: bare };
  const nameColumns = Math.max(NAME_COLUMNS.least, Math.min(names, roomFor(layout)));
  const line = (name: string, cells: readonly Line[]): Line => [
    ...pad([span(name)], nameColumns),
    ...layout.widths.flatMap((width, index) => [span(" ".repeat(layout.gap)), ...pad(cells[index] ?? [], width)]),
  ];
  const titles = head.map((title, index) => [dim(title.slice(0, layout.widths[index]))]);
  return [line("", titles), ...rows.map(({ name, cells }) => line(name, cells))];
}
