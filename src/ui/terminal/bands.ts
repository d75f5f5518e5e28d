import { BLANK, type Line } from "./kit/line.js";

/** Panes of equal width, side by side. */
export type Band = { name: string; rows: number; panes: Line[][] };

export const PANE_GAP = 3;

/** The feed's heading, the head of its table and one row. */
export const MIN_FEED_ROWS = 3;

export function paneColumns(columns: number, panes: number): number {
  return Math.floor((columns - PANE_GAP * (panes - 1)) / panes);
}

/** Fills rows with bands from the top. A band that does not fit is cut. */
export function stackOf(rows: number) {
  const stack = {
    bands: [] as Band[],
    left: rows,
    add(name: string, ...panes: Line[][]): void {
      const height = Math.min(stack.left, Math.max(...panes.map(({ length }) => length)));
      if (height > 0) stack.bands.push({ name, rows: height, panes });
      stack.left -= height;
    },
    /** A blank row, on a screen that has at least so many. */
    space(fromRows: number): void {
      if (rows >= fromRows) stack.add(`space ${stack.bands.length}`, [BLANK]);
    },
  };
  return stack;
}
