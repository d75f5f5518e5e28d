import { icon } from "../../../../ui/terminal/icons.js";
import {
  clamp,
  crop,
  dim,
  heading,
  type Line,
  pad,
  type Size,
  type Span,
  span,
} from "../../../../ui/terminal/kit/line.js";
import type { DesignView, HardenView } from "../view.js";
import { labelOf, scoreLabel, toneOfScore } from "./labels.js";

type Measure = "safety" | "quality";

const EIGHTHS = [..." ▁▂▃▄▅▆▇█"];
const AXIS_COLUMNS = 2;
const MAX_STEP_COLUMNS = 11;
const TITLES = { safety: "Safety", quality: "Quality" };

/** One bar per design, in the order in which they were tried, from 1 to 5. With one row, it is a sparkline. */
export function chartLines(view: HardenView, measure: Measure, { columns, rows }: Size): Line[] {
  if (rows < 4) {
    const bars = barsOf(view, columns - 22).map((design) => cell(design, measure, 0, 1, 1));
    return [[span(TITLES[measure].padEnd(8), "strong"), ...pad(change(view, measure), 14), ...bars]];
  }
  const room = columns - AXIS_COLUMNS;
  const designs = barsOf(view, room);
  const step = clamp(Math.floor(room / Math.max(1, designs.length)), 1, MAX_STEP_COLUMNS);
  const width = Math.max(1, step - Math.ceil(step / 4));
  const height = rows - 2;
  const plot = Array.from({ length: height }, (_, row): Line => {
    const level = height - 1 - row;
    const tick = row === 0 ? "5┤" : level === 0 ? "1┤" : " │";
    const bars = designs.flatMap((one) => [cell(one, measure, level, height, width), span(" ".repeat(step - width))]);
    return [dim(tick), ...bars];
  });
  const note = [...change(view, measure), ...(view.result && columns >= 36 ? [dim(" in the search")] : [])];
  return [heading(TITLES[measure], columns, note), ...plot, axis(view, designs, step, room)];
}

/** Where designs outnumber columns, neighbours share a bar, which shows the best of them. */
function barsOf(view: HardenView, most: number): DesignView[] {
  const leader = searchedLeader(view)?.id;
  const all = [...view.designs.values()].filter(({ search, dropped }) => search || dropped !== undefined);
  const size = Math.max(1, Math.ceil(all.length / Math.max(1, most)));
  const rank = ({ id, objective }: DesignView) => (id === leader ? Infinity : (objective ?? 0));
  return Array.from({ length: Math.ceil(all.length / size) }, (_, index) =>
    all.slice(index * size, (index + 1) * size).reduce((best, one) => (rank(one) > rank(best) ? one : best)),
  );
}

function cell({ search, dropped }: DesignView, measure: Measure, level: number, height: number, width: number): Span {
  const value = search?.[measure] ?? null;
  if (value === null) {
    const { text, tone } = icon(dropped === undefined ? "doubt" : "dropped");
    return span((level === 0 ? text : "").padEnd(width), tone);
  }
  const eighths = Math.max(1, Math.round(((value - 1) / 4) * height * 8));
  return span((EIGHTHS[clamp(eighths - level * 8, 0, 8)] ?? " ").repeat(width), toneOfScore(value));
}

/** From the start to the leader, by the search's figures, as the bars are. */
function change(view: HardenView, measure: Measure): Line {
  const [start] = view.designs.values();
  const [from, to] = [start?.search, searchedLeader(view)?.search];
  return from && to ? [scoreLabel(from[measure]), dim(" → "), scoreLabel(to[measure])] : [];
}

/** A winner that was tidied after the search has no bar of its own. */
function searchedLeader({ designs, leader = "" }: HardenView): DesignView | undefined {
  const design = designs.get(leader);
  return design?.search ? design : designs.get(design?.parent ?? "");
}

const MIN_STEP_FOR_NAMES = 8;

/** Below each bar its design's name, or its generation where there is room; and a star below the leader's. */
function axis(view: HardenView, designs: readonly DesignView[], step: number, room: number): Line {
  const leader = searchedLeader(view);
  const margin = " ".repeat(AXIS_COLUMNS);
  if (step >= MIN_STEP_FOR_NAMES) {
    const name = (one: DesignView) => (one === leader ? icon("leader", labelOf(view, one)) : dim(labelOf(view, one)));
    return [span(margin), ...designs.flatMap((one) => pad(crop([name(one)], step - 1), step))];
  }
  const star = leader ? designs.indexOf(leader) * step : -1;
  let labels = "";
  for (const [index, { generation }] of designs.entries()) {
    const [at, label] = [index * step, String(generation)];
    const isFree = index === 0 || at > labels.length;
    const clearsStar = star < 0 || at > star + 1 || at + label.length < star;
    if (isFree && clearsStar && at + label.length <= room && (step > 2 || generation % 5 === 0))
      labels = labels.padEnd(at) + label;
  }
  if (star < 0) return [dim(margin + labels)];
  return [dim(margin + labels.slice(0, star).padEnd(star)), icon("leader"), dim(labels.slice(star + 1))];
}
