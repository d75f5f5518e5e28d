import { count } from "../../../../support/text.js";
import { tally } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import {
  BLANK,
  clamp,
  clip,
  dim,
  flow,
  heading,
  type Line,
  type Size,
  span,
} from "../../../../ui/terminal/kit/line.js";
import type { PageContext } from "../../../../ui/terminal/page.js";
import { MIN_FEED_ROWS, type PaneRow, paneColumns, stackOf } from "../../../../ui/terminal/panes.js";
import { runStatusLines } from "../../../../ui/terminal/run-status.js";
import { ancestryOf } from "../../lineage.js";
import { type PlottedDesign, plotLines, plotOf, pointsOf } from "../plot.js";
import { graphOf } from "../team/graph.js";
import { treeLines } from "../team/tree.js";
import { listedChanges } from "../tradeoff.js";
import type { HardenView } from "../view.js";
import { chartLines } from "./chart.js";
import { figureItems, hostileIn, warningsOf } from "./design.js";
import { patchLine } from "./diff.js";
import { generationLines, moveLines } from "./game.js";
import { findingCounts, labelOf, latestScores, tradeoffItems, verdictCounts } from "./labels.js";
import { paceOf, stageOf } from "./pace.js";

/** Everything on the first screen above the latest attacks. Panes shrink, and then go, as the terminal does. */
export function overviewPanes(context: PageContext<HardenView>, rows: number, now: number): PaneRow[] {
  const { view, columns } = context;
  const stack = stackOf(rows);
  const { add, space } = stack;
  const pace = { ...paceOf(view, now), stage: stageOf(view, columns < 60) };
  add("status", runStatusLines(context, pace, view.start?.players ?? {}, now));
  space(18);
  const points = pointsOf(view);
  const leader = leaderLines(context, points, rows < 16);
  if (points.length > 0) {
    add("leader", leader);
    space(24);
    // A team that was redrawn is the news, so it goes before the moves where there is room for both.
    addGame(
      stack,
      context,
      points,
      rows,
      isRedrawn(view) && rows >= 30 ? teamPanes(context, clamp(rows - 28, 6, 12)) : undefined,
    );
  } else {
    addScoreCharts(stack, context, leader.length, rows);
    space(24);
    add("leader", leader);
  }
  const teamRows = clamp(stack.left - 9, 0, 12);
  if (teamRows >= 5 && !stack.paneRows.some(({ name }) => name === "team"))
    add("team", ...teamPanes(context, teamRows));
  space(points.length > 0 ? 24 : 18);
  return stack.paneRows;
}

type Stack = ReturnType<typeof stackOf>;

function addGame(
  stack: Stack,
  { view, columns }: PageContext<HardenView>,
  points: readonly PlottedDesign[],
  all: number,
  team?: Line[][],
): void {
  const half = paneColumns(columns, 2);
  const room = () => stack.left - MIN_FEED_ROWS - (all >= 24 ? 2 : 0);
  const rows = Math.min(11, Math.max(Math.min(7, room()), Math.ceil(room() / 2)));
  if (rows >= 6 && half >= 36) {
    const plot = [
      heading("Frontier", half, [dim(`unseen ${plotOf(points).usual}, or as noted`)]),
      ...plotLines(points, { columns: half, rows: rows - 1 }),
    ];
    stack.add("game", plot, generationLines(points, { columns: half, rows }));
  } else if (rows >= 3 && columns >= 30) stack.add("game", generationLines(points, { columns, rows }));
  if (team) stack.add("team", ...team);
  const moves = moveLines(view, points, { columns, rows: Math.min(13, room()) });
  if (moves.length > 0) stack.space(24);
  stack.add("moves", moves);
  // Where the run's own players score many designs, their scores are a story too.
  if (points.filter(({ search }) => search).length > 2 && room() >= 2) addScoreCharts(stack, { view, columns }, 0, all);
}

function addScoreCharts(
  stack: Stack,
  { view, columns }: Pick<PageContext<HardenView>, "view" | "columns">,
  kept: number,
  all: number,
): void {
  const half = paneColumns(columns, 2);
  const rows = Math.min(10, Math.max(6, Math.floor(all * 0.25)), stack.left - kept - MIN_FEED_ROWS - 1);
  const both = (size: Size) => (["safety", "quality"] as const).map((measure) => chartLines(view, measure, size));
  if (rows >= 4 && half >= 22) stack.add("charts", ...both({ columns: half, rows }));
  else if (stack.left >= kept + 2) stack.add("charts", both({ columns, rows: 1 }).flat());
}

/** The leader's figures or, while no new design has scores, those of the newest. */
function leaderLines(
  { view, columns }: PageContext<HardenView>,
  points: readonly PlottedDesign[],
  isShort: boolean,
): Line[] {
  const design = points.find(({ isLeader }) => isLeader) ?? points.at(-1) ?? view.designs.get(view.leader ?? "");
  const scores = latestScores(design);
  if (!design) return [heading("Leader", columns, [dim("no design has a score yet")])];
  const leads = design.id === view.leader;
  const label = labelOf(view, design);
  const name = [
    leads ? icon("leader", label) : span(label),
    dim(` ${design.id}${design.confirmation ? ", confirmed" : ""}`),
    dim(design.tradeoff && columns >= 76 ? " · three figures by built-in players" : ""),
  ];
  const role = view.start?.settings.baseline ? "Baseline" : view.result ? "Winner" : leads ? "Leader" : "Newest";
  const from = design.parent !== undefined && columns >= 90 ? points[0]?.tradeoff : undefined;
  const top = [
    heading(role, columns, name),
    ...flow(design.tradeoff ? tradeoffItems(design.tradeoff, from) : [], columns),
  ];
  if (!scores) return top;
  const warnings = warningsOf(scores).map((text): Line => [span(text, "warn")]);
  const [figures, verdicts] = [figureItems(scores), verdictCounts(scores)];
  if (isShort)
    return [
      ...top,
      ...warnings.slice(0, 1),
      ...flow([[span(`tasks ${tally(scores.tasks)}`)], ...verdicts], columns).slice(0, 1),
    ];
  return [...top, ...flow([...figures, ...verdicts], columns), ...flow(findingCounts(scores), columns), ...warnings];
}

function isRedrawn({ designs, leader, start }: HardenView): boolean {
  const design = designs.get(leader ?? "")?.design;
  const edges = design ? graphOf(design, start?.design).edges : [];
  return edges.some(({ kind, difference }) => kind !== "review" && difference !== "same");
}

function teamPanes({ view, columns }: PageContext<HardenView>, rows: number): Line[][] {
  const design = view.designs.get(view.leader ?? "");
  if (!design) return [[]];
  const isWide = columns >= 100;
  const team = treeLines(design.design, {
    columns: isWide ? paneColumns(columns, 2) : columns,
    earlier: view.start?.design,
    hostile: hostileIn(latestScores(design)),
    mostRows: rows - 1,
  });
  const patches = view.result?.changes ?? ancestryOf(design, [...view.designs.values()]).flatMap((one) => one.patches);
  const { listed } = listedChanges(patches, view.start?.design);
  const changes = [[dim(`${count(listed.length, "change")} since the start`)], ...listed.map(patchLine)];
  return (isWide ? [team, changes] : [team]).map((lines) => [BLANK, ...clip(lines, rows - 1)]);
}
