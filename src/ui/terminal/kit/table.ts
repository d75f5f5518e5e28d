import { sum } from "../../../support/collections.js";
import { clamp, dim, type Line, pad, span } from "./line.js";

export type Column = {
  title: string;
  width: number;
  /** Its share of the room that is left over, up to `most` columns in all. */
  grow?: number;
  most?: number;
  /** Left out where the table is narrower than this. */
  from?: number;
};

const GAP = 2;
const CURSOR_COLUMNS = 2;

/** Lays out a table at a width. A row has one cell per column, and starts with room for the cursor. */
export function tableOf(all: readonly Column[], columns: number) {
  const shown = all.flatMap((column, index) => ((column.from ?? 0) <= columns ? [{ ...column, index }] : []));
  let spare = Math.max(0, columns - CURSOR_COLUMNS + GAP - sum(shown.map(({ width }) => width + GAP)));
  let shares = sum(shown.map(({ grow = 0 }) => grow));
  for (const column of shown.filter(({ grow }) => grow)) {
    const { width, grow = 0, most = Infinity } = column;
    column.width = clamp(width + Math.floor((spare * grow) / shares), width, most);
    spare -= column.width - width;
    shares -= grow;
  }
  const row = (cells: readonly Line[], isSelected = false): Line => [
    span(isSelected ? "❯ " : "  ", "accent"),
    ...shown
      .flatMap(({ index, width }, pageState) => [
        span(pageState > 0 ? " ".repeat(GAP) : ""),
        ...pad(cells[index] ?? [], width),
      ])
      .map((one) => (isSelected && (one.tone ?? "plain") === "plain" ? span(one.text, "strong") : one)),
  ];
  return { head: row(all.map(({ title }) => [dim(title)])), row };
}
