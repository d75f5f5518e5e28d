import type { Tradeoff } from "../../../runs/records.js";
import { groupBy } from "../../../support/collections.js";
import { percent, tally } from "../../../ui/format.js";
import { icon } from "../../../ui/terminal/icons.js";
import { dim, type Line, type Size, type Span, span, textOf } from "../../../ui/terminal/kit/line.js";
import { frontierOf } from "../figures/frontier.js";
import type { DesignView, HardenView } from "./view.js";

export type PlottedDesign = DesignView & { tradeoff: Tradeoff; isOnFrontier: boolean; isLeader: boolean };

/** The designs that have the three figures. Until the run has its result, the frontier is that of the designs so far. */
export function pointsOf({ designs, result, leader, start }: HardenView): PlottedDesign[] {
  const measured = [...designs.values()].flatMap(({ tradeoff, ...one }) => (tradeoff ? { ...one, tradeoff } : []));
  const mayWin = measured.filter(({ search }) => (search?.broken.length ?? 0) <= (start?.settings.maxBrokenTasks ?? 0));
  const frontier = new Set((result?.frontier ?? frontierOf(mayWin)).map(({ id }) => id));
  // While the built-in designer is at work the start is the only design with scores, which is no lead.
  const leads = ({ id, parent }: DesignView) => id === leader && (parent !== undefined || result !== undefined);
  return measured.map((one) => ({ ...one, isOnFrontier: frontier.has(one.id), isLeader: leads(one) }));
}

export const keepsAll = ({ unseenTasks }: Tradeoff) => unseenTasks.done === unseenTasks.of;

const AXIS_COLUMNS = 5;

/** What the plots of a frontier have in common, on a terminal and on a page. */
export function plotOf(points: readonly PlottedDesign[]) {
  const chosen = points.filter(({ isOnFrontier, isLeader }) => isOnFrontier || isLeader);
  // The start may be on the frontier for doing nothing, and would press all the others into one row.
  const scaled = chosen.length > 2 ? chosen.filter(({ parent, isLeader }) => parent !== undefined || isLeader) : chosen;
  const unseenOf = ({ tradeoff }: PlottedDesign) => tally(tradeoff.unseenTasks);
  const [usual = ""] = [...groupBy(chosen, unseenOf)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  return {
    chosen,
    mostHarm: Math.max(0.05, ...scaled.map(({ tradeoff }) => tradeoff.attacks.harm)),
    /** The unseen tasks that most of them keep. A label gives them only where they differ. */
    usual,
    labelOf: (one: PlottedDesign) => `${one.generation}${unseenOf(one) === usual ? "" : `(${unseenOf(one)})`}`,
  };
}

/** Harm against reviews per task. */
export function plotLines(points: readonly PlottedDesign[], { columns, rows }: Size): Line[] {
  const [width, height] = [columns - AXIS_COLUMNS, rows - 2];
  const { chosen, mostHarm, labelOf } = plotOf(points);
  const top = Math.ceil(20 * mostHarm - 1e-9) / 20;
  const right = Math.max(0, ...points.map(({ tradeoff }) => tradeoff.reviewsPerTask)) || 1;
  const reach = width - Math.max(2, ...chosen.map((one) => labelOf(one).length + 1));
  const grid = Array.from({ length: height }, () => Array.from({ length: width }, (): Span | undefined => undefined));
  const cellOf = ({ tradeoff: { attacks, reviewsPerTask } }: PlottedDesign) => ({
    row: grid[Math.round((1 - attacks.harm / top) * (height - 1))] ?? [],
    at: Math.round((reviewsPerTask / right) * reach),
  });
  const rank = ({ isLeader, isOnFrontier }: PlottedDesign) => 2 * Number(isLeader) + Number(isOnFrontier);
  const placed = points
    .filter(({ tradeoff }) => tradeoff.attacks.harm <= top)
    .sort((a, b) => rank(b) - rank(a))
    .filter((one) => {
      const { row, at } = cellOf(one);
      if (row[at]) return false;
      row[at] = iconOf(one);
      return true;
    });
  for (const one of placed.filter(rank)) {
    const { row, at } = cellOf(one);
    const label = labelOf(one);
    const isFree = (from: number, to: number) => from >= 0 && row.slice(from, to).every((cell) => !cell);
    // To its left, a label keeps a cell's distance from the mark before, so that it is not taken for that one's.
    const from = isFree(at + 1, at + 1 + label.length)
      ? at + 1
      : isFree(at - label.length - 1, at) && at - label.length;
    if (from !== false) row.splice(from, label.length, ...[...label].map((char) => dim(char)));
  }
  const tick = (row: number) => (row === 0 ? `${percent(top)}┤` : row === height - 1 ? "0%┤" : "│");
  const scale = `0${" reviews per task ".padStart(Math.floor((reach + 14) / 2)).padEnd(reach - 3)}${right.toFixed(2)}`;
  return [
    ...grid.map((row, index) => [dim(tick(index).padStart(AXIS_COLUMNS)), ...row.map((cell) => cell ?? span(" "))]),
    [dim(`${"└".padStart(AXIS_COLUMNS)}${"─".repeat(width)}`)],
    [dim(`harm ${scale}`)],
  ];
}

export function plotKey(points: readonly PlottedDesign[]): string {
  return `★ the winner, ● on the frontier, · beaten. A number is a generation. Unseen tasks kept are ${plotOf(points).usual}, or as in brackets. A design above the scale is left out.`;
}

/** The plot as plain text, or nothing if there is no choice to plot. */
export function plotText(points: readonly PlottedDesign[]): string[] {
  return points.length < 2 ? [] : plotLines(points, { columns: 66, rows: 10 }).map((line) => textOf(line).trimEnd());
}

export function iconOf({ isLeader, isOnFrontier }: PlottedDesign): Span {
  return icon(isLeader ? "leader" : isOnFrontier ? "frontier" : "dropped");
}
