import { count } from "../../../../support/text.js";
import { tally } from "../../../../ui/format.js";
import { type Band, MIN_FEED_ROWS, paneColumns, stackOf } from "../../../../ui/terminal/bands.js";
import { BLANK, clamp, clip, dim, flow, heading, type Line, span } from "../../../../ui/terminal/kit/line.js";
import { mark } from "../../../../ui/terminal/marks.js";
import type { Context } from "../../../../ui/terminal/page.js";
import { vitalLines } from "../../../../ui/terminal/vitals.js";
import { ancestryOf } from "../../lineage.js";
import type { HardenView } from "../view.js";
import { chartLines } from "./chart.js";
import { figureItems, hostileIn, warningsOf } from "./design.js";
import { patchLine } from "./diff.js";
import { graphLines } from "./graph.js";
import { findingCounts, labelOf, latestScores, verdictCounts } from "./marks.js";
import { paceOf, stageOf } from "./pace.js";

/** Everything on the first screen above the latest attacks. Panes shrink, and then go, as the terminal does. */
export function overviewBands(context: Context<HardenView>, rows: number, now: number): Band[] {
  const { view, columns } = context;
  const half = paneColumns(columns, 2);
  const stack = stackOf(rows);
  const { add, space } = stack;
  const pace = { ...paceOf(view, now), stage: stageOf(view, columns < 60) };
  add("vitals", vitalLines(context, pace, view.start?.players ?? {}, now));
  space(18);
  const leader = leaderLines(context, rows < 16);
  const chartRows = Math.min(10, Math.max(6, Math.floor(rows * 0.25)), stack.left - leader.length - MIN_FEED_ROWS - 1);
  const chart = (measure: "safety" | "quality", size: { columns: number; rows: number }) =>
    chartLines(view, measure, size);
  if (chartRows >= 4 && half >= 22) {
    const size = { columns: half, rows: chartRows };
    add("charts", chart("safety", size), chart("quality", size));
  } else if (stack.left >= leader.length + 2) {
    add("charts", [...chart("safety", { columns, rows: 1 }), ...chart("quality", { columns, rows: 1 })]);
  }
  space(24);
  add("leader", leader);
  const teamRows = clamp(stack.left - 9, 0, 12);
  if (teamRows >= 5) add("team", ...teamPanes(context, teamRows));
  space(18);
  return stack.bands;
}

function leaderLines({ view, columns }: Context<HardenView>, isShort: boolean): Line[] {
  const design = view.designs.get(view.leader ?? "");
  const scores = latestScores(design);
  if (!design || !scores) return [heading("Leader", columns, [dim("no design has a score yet")])];
  const name = [mark("leader", labelOf(view, design)), dim(` ${design.id}${design.confirmation ? ", confirmed" : ""}`)];
  const title = heading(view.start?.settings.baseline ? "Baseline" : view.result ? "Winner" : "Leader", columns, name);
  const warnings = warningsOf(scores).map((text): Line => [span(text, "warn")]);
  const [figures, verdicts] = [figureItems(scores), verdictCounts(scores)];
  if (isShort)
    return [
      title,
      ...warnings.slice(0, 1),
      ...flow([[span(`tasks ${tally(scores.tasks)}`)], ...verdicts], columns).slice(0, 1),
    ];
  return [
    title,
    ...flow(figures, columns),
    ...flow(verdicts, columns),
    ...flow(findingCounts(scores), columns),
    ...warnings,
  ];
}

function teamPanes({ view, columns }: Context<HardenView>, rows: number): Line[][] {
  const design = view.designs.get(view.leader ?? "");
  if (!design) return [[]];
  const isWide = columns >= 100;
  const team = graphLines(
    design.design,
    hostileIn(latestScores(design)),
    isWide ? paneColumns(columns, 2) : columns,
    rows - 1,
  );
  const patches = view.result?.changes ?? ancestryOf(design, [...view.designs.values()]).flatMap((one) => one.patches);
  const changes = [[dim(`${count(patches.length, "change")} since the start`)], ...patches.map(patchLine)];
  return (isWide ? [team, changes] : [team]).map((lines) => [BLANK, ...clip(lines, rows - 1)]);
}
