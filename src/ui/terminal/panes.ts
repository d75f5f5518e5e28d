import { BLANK, type Line } from "./kit/line.js";

/** Panes of equal width, side by side. */
export type PaneRow = { name: string; rows: number; panes: Line[][] };

export const PANE_GAP = 3;

/** The feed's heading, the head of its table and one row. */
export const MIN_FEED_ROWS = 3;

export function paneColumns(columns: number, panes: number): number {
  return Math.floor((columns - PANE_GAP * (panes - 1)) / panes);
}

/** Stacks rows of panes from the top. One that does not fit is cut. */
export function stackOf(rows: number) {
  const stack = {
    paneRows: [] as PaneRow[],
    left: rows,
    add(name: string, ...panes: Line[][]): void {
      const height = Math.min(stack.left, Math.max(...panes.map(({ length }) => length)));
      if (height > 0) stack.paneRows.push({ name, rows: height, panes });
      stack.left -= height;
    },
    /** A blank row, on a screen that has at least so many. */
    space(fromRows: number): void {
      if (rows >= fromRows) stack.add(`space ${stack.paneRows.length}`, [BLANK]);
    },
  };
  return stack;
}
