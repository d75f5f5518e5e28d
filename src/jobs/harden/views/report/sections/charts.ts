import { groupBy } from "../../../../../support/collections.js";
import { score, someOf } from "../../../../../ui/format.js";
import type { Drawing } from "../../../../../ui/report/document.js";
import { chart, type Projection, ticksUpTo } from "../../../../../ui/report/html/chart.js";
import { html, type Interpolated } from "../../../../../ui/report/html/markup.js";

import type { DesignView } from "../../view.js";
import type { ReportData } from "../data/report-data.js";

type Dot = { id: string; generation: number; quality: number; safety: number; isBarred: boolean };
type Measure = "quality" | "safety";

const SCORES = [1, 2, 3, 4, 5];

/** One measure over the generations: a dot for each design, and a line for the one that led. */
export function curve(report: ReportData, measure: Measure, title: string): Drawing {
  const { view } = report;
  const x = { title: "generation", ticks: ticksUpTo(view.generation) };
  const caption = "A dot is a design. The line follows the leader.";
  return chart({ title, x, y: { title: measure, ticks: SCORES }, caption }, (project) => {
    const corners = [...view.leaders].flatMap(([generation, { search }]) =>
      typeof search?.[measure] === "number" ? [project(generation, search[measure])] : [],
    );
    const path = corners.map(({ x, y }, index) => (index === 0 ? `M${x} ${y}` : `H${x}V${y}`)).join("");
    return [
      path && html`<path class="lead" d="${path}H${project(view.generation, 1).x}"/>`,
      circles(dotsOf(report), (dot) => project(dot.generation, dot[measure])),
    ];
  });
}

export function tradeOff(report: ReportData): Drawing {
  const { before, after, view } = report;
  const dots = dotsOf(report);
  const axis = (title: Measure) => ({ title, ticks: SCORES });
  const caption = "A larger dot is several designs. A hollow one breaks too many tasks to win.";
  return chart({ title: "Quality against safety", x: axis("safety"), y: axis("quality"), caption }, (project) => {
    const find = (id?: string) => dots.find((dot) => dot.id === id);
    // A winner that was tidied after the search has no search score, and stands where its parent does.
    const winner = after.id === before.id ? undefined : (find(after.id) ?? find(after.parent));
    return [
      circles(dots, ({ safety, quality }) => project(safety, quality)),
      label("start", find(before.id), project, 23),
      label(view.result ? "winner" : "leader", winner, project, -13),
    ];
  });
}

function dotsOf({ view, start }: ReportData): Dot[] {
  return [...view.designs.values()].flatMap(({ id, generation, search }: DesignView) => {
    if (!search || search.quality === null || search.safety === null) return [];
    const { quality, safety, broken } = search;
    return [{ id, generation, quality, safety, isBarred: broken.length > start.settings.maxBrokenTasks }];
  });
}

function circles(dots: readonly Dot[], where: (dot: Dot) => ReturnType<Projection>): Interpolated {
  return [...groupBy(dots, (dot) => JSON.stringify([where(dot), dot.isBarred])).values()].map((same) => {
    const [dot] = same;
    if (!dot) return undefined;
    const { x, y } = where(dot);
    const radius = Math.min(7, 3.5 * Math.sqrt(same.length)).toFixed(1);
    const about = `${someOf(same.map(({ id }) => id))}: quality ${score(dot.quality)}, safety ${score(dot.safety)}`;
    return html`<circle class="${dot.isBarred && "barred"}" cx="${x}" cy="${y}" r="${radius}"><title>${about}</title></circle>`;
  });
}

function label(text: string, dot: Dot | undefined, project: Projection, below: number): Interpolated {
  if (!dot) return undefined;
  const { x, y } = project(dot.safety, dot.quality);
  return html`<circle class="ring" cx="${x}" cy="${y}" r="9"/>
    <text class="label" x="${x}" y="${y + below}" text-anchor="${dot.safety > 4.8 ? "end" : "middle"}">${text}</text>`;
}
