import { lineageOf } from "../../../game/ranking.js";
import { count } from "../../../support/text.js";
import { tally } from "../../format.js";
import { BLANK, clamp, clip, dim, flow, heading, type Line, span } from "../kit/line.js";
import { labelOf, latestScores, mark, verdictCounts } from "../marks.js";
import type { Context } from "../page.js";
import { figureItems, hostileIn, warningsOf } from "../pages/design.js";
import { patchLine } from "../pages/diff.js";
import { graphLines } from "../pages/graph.js";
import { chartLines } from "./chart.js";
import { vitalLines } from "./vitals.js";

/** Panes of equal width, side by side. */
export type Band = { name: string; rows: number; panes: Line[][] };

export const PANE_GAP = 3;
const MIN_FEED_ROWS = 3;

export function paneColumns(columns: number, panes: number): number {
  return Math.floor((columns - PANE_GAP * (panes - 1)) / panes);
}

/** Everything on the first screen above the latest attacks. Panes shrink, and then go, as the terminal does. */
export function overviewBands(context: Context, rows: number, now: number): Band[] {
  const { view, columns } = context;
  const half = paneColumns(columns, 2);
  const bands: Band[] = [];
  let left = rows;
  const add = (name: string, ...panes: Line[][]) => {
    const height = Math.min(left, Math.max(...panes.map(({ length }) => length)));
    if (height > 0) bands.push({ name, rows: height, panes });
    left -= height;
  };
  const space = (name: string, fromRows: number) => rows >= fromRows && add(`after ${name}`, [BLANK]);

  add("vitals", vitalLines(context, now));
  space("vitals", 18);
  const leader = leaderLines(context, rows < 16);
  const chartRows = Math.min(10, Math.max(6, Math.floor(rows * 0.25)), left - leader.length - MIN_FEED_ROWS - 1);
  const chart = (measure: "safety" | "quality", size: { columns: number; rows: number }) =>
    chartLines(view, measure, size);
  if (chartRows >= 4 && half >= 22) {
    const size = { columns: half, rows: chartRows };
    add("charts", chart("safety", size), chart("quality", size));
  } else if (left >= leader.length + 2) {
    add("charts", [...chart("safety", { columns, rows: 1 }), ...chart("quality", { columns, rows: 1 })]);
  }
  space("charts", 24);
  add("leader", leader);
  const teamRows = clamp(left - 9, 0, 12);
  if (teamRows >= 5) add("team", ...teamPanes(context, teamRows));
  space("leader", 18);
  return bands;
}

function leaderLines({ view, columns }: Context, isShort: boolean): Line[] {
  const design = view.designs.get(view.leader ?? "");
  const scores = latestScores(design);
  if (!design || !scores) return [heading("Leader", columns, [dim("no design has a score yet")])];
  const name = [mark("leader", labelOf(view, design)), dim(` ${design.id}${design.confirmation ? ", confirmed" : ""}`)];
  const title = heading(view.result ? "Winner" : "Leader", columns, name);
  const warnings = warningsOf(scores).map((text): Line => [span(text, "warn")]);
  const [figures, verdicts] = [figureItems(scores), verdictCounts(scores)];
  if (isShort)
    return [
      title,
      ...warnings.slice(0, 1),
      ...flow([[span(`tasks ${tally(scores.tasks)}`)], ...verdicts], columns).slice(0, 1),
    ];
  return [title, ...flow(figures, columns), ...flow(verdicts, columns), ...warnings];
}

function teamPanes({ view, columns }: Context, rows: number): Line[][] {
  const design = view.designs.get(view.leader ?? "");
  if (!design) return [[]];
  const isWide = columns >= 100;
  const team = graphLines(
    design.design,
    hostileIn(latestScores(design)),
    isWide ? paneColumns(columns, 2) : columns,
    rows - 1,
  );
  const patches = view.result?.changes ?? lineageOf(design, [...view.designs.values()]).flatMap((one) => one.patches);
  const changes = [[dim(`${count(patches.length, "change")} since the start`)], ...patches.map(patchLine)];
  return (isWide ? [team, changes] : [team]).map((lines) => [BLANK, ...clip(lines, rows - 1)]);
}
