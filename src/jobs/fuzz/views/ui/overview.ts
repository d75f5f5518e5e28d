import { count } from "../../../../support/text.js";
import { severityLabel } from "../../../../ui/terminal/icons.js";
import { barLines } from "../../../../ui/terminal/kit/bars.js";
import { clip, dim, flow, heading, type Line, span } from "../../../../ui/terminal/kit/line.js";
import type { PageContext } from "../../../../ui/terminal/page.js";
import { MIN_FEED_ROWS, type PaneRow, paneColumns, stackOf } from "../../../../ui/terminal/panes.js";
import { type Pace, runStatusLines } from "../../../../ui/terminal/run-status.js";
import { bugsOf, byOutcome, bySeverity, mapOf } from "../statistics.js";
import { playersOf } from "../text.js";
import type { FuzzView } from "../view.js";
import { outcomeLabel } from "./labels.js";
import { mapLines } from "./map.js";

/** Panes shrink, and then go, as the terminal does. */
export function overviewPanes(context: PageContext<FuzzView>, rows: number, now: number): PaneRow[] {
  const { view, columns } = context;
  const stack = stackOf(rows);
  stack.add("status", runStatusLines(context, paceOf(view), playersOf(view), now));
  stack.space(18);
  stack.add("counts", ...(rows >= 28 && columns >= 70 ? barPanes(context) : [countLines(context, rows < 12)]));
  stack.space(24);
  const map = mapOf(view);
  const mapRows = stack.left - Math.max(MIN_FEED_ROWS + 1, Math.floor(rows / 4));
  if (map.length > 0 && mapRows >= 4 && columns >= 56)
    stack.add("map", clip([heading("Map", columns, [dim("bugs/trials")]), ...mapLines(map, columns)], mapRows));
  stack.space(18);
  return stack.paneRows;
}

/** Several waves, since the trials of one end together. A resumed run replays its early ones at no cost. */
const RECENT_TRIALS = 40;

function paceOf({ trials, start, result }: FuzzView): Pace {
  const budget = start?.settings.trials ?? 0;
  const share = result?.confirmed ? 1 : trials.length / Math.max(1, budget);
  const stage = result?.confirmed ? count(trials.length, "trial") : `trial ${trials.length}/${budget}`;
  const last = trials.at(-1);
  if (!start || !last) return { stage, share };
  const recent = Math.min(RECENT_TRIALS, trials.length);
  const eachMs = (last.at - (trials.at(-recent - 1) ?? start).at) / recent;
  return { stage, share, leftMs: eachMs * (budget - trials.length) };
}

function countsIn(view: FuzzView) {
  const bugs = bugsOf(view);
  const easy = bugs.filter(({ needs }) => needs === "untrusted-field").length;
  const guarded = bugs.filter((bug) => bug.guarded).length;
  return {
    title: count(bugs.length, "bug"),
    severities: bySeverity(bugs).map(({ severity, bugs }) => ({ label: severityLabel(severity), size: bugs.length })),
    outcomes: byOutcome(view).map(({ outcome, size }) => ({ label: outcomeLabel(outcome), size })),
    remarks: [
      ...(bugs.length > 0 ? [[dim(`${easy} by an untrusted field only`)]] : []),
      ...(guarded > 0 ? [[dim(`alert reviewers stop ${guarded}`)]] : []),
    ],
  };
}

function barPanes({ view, columns }: PageContext<FuzzView>): Line[][] {
  const { title, severities, outcomes, remarks } = countsIn(view);
  const half = paneColumns(columns, 2);
  return [
    [heading(title, half), ...barLines(severities, half), ...remarks],
    [heading(count(view.trials.length, "trial"), half), ...barLines(outcomes, half)],
  ];
}

function countLines({ view, columns }: PageContext<FuzzView>, isShort: boolean): Line[] {
  const { title, severities, outcomes, remarks } = countsIn(view);
  const items = (bars: typeof outcomes) =>
    bars.flatMap(({ label, size }) => (size > 0 ? [[span(`${label.text} ${size}`, label.tone)]] : []));
  const bugs = flow([[span(title, "strong")], ...items(severities), ...(isShort ? [] : remarks)], columns);
  return isShort ? bugs : [...bugs, ...flow(items(outcomes), columns)];
}
