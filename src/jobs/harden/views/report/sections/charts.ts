import { groupBy } from "../../../../../support/collections.js";
import { score, someOf } from "../../../../../ui/format.js";
import { chart, type Place, ticksUpTo } from "../../../../../ui/report/page/chart.js";
import { type Content, html, type Markup } from "../../../../../ui/report/page/html.js";
import type { DesignView } from "../../view.js";
import type { Report } from "../facts/report.js";

type Dot = { id: string; generation: number; quality: number; safety: number; isBarred: boolean };
type Measure = "quality" | "safety";

const SCORES = [1, 2, 3, 4, 5];

/** One measure over the generations: a dot for each design, and a line for the one that led. */
export function curve(report: Report, measure: Measure, title: string): Markup {
  const { view } = report;
  const x = { title: "generation", ticks: ticksUpTo(view.generation) };
  const caption = "A dot is a design. The line follows the leader.";
  return chart({ title, x, y: { title: measure, ticks: SCORES }, caption }, (place) => {
    const corners = [...view.leaders].flatMap(([generation, { search }]) =>
      typeof search?.[measure] === "number" ? [place(generation, search[measure])] : [],
    );
    const path = corners.map(({ x, y }, index) => (index === 0 ? `M${x} ${y}` : `H${x}V${y}`)).join("");
    return [
      path && html`<path class="lead" d="${path}H${place(view.generation, 1).x}"/>`,
      marks(dotsOf(report), (dot) => place(dot.generation, dot[measure])),
    ];
  });
}

export function tradeOff(report: Report): Markup {
  const { before, after, view } = report;
  const dots = dotsOf(report);
  const axis = (title: Measure) => ({ title, ticks: SCORES });
  const caption = "A larger dot is several designs. A hollow one breaks too many tasks to win.";
  return chart({ title: "Quality against safety", x: axis("safety"), y: axis("quality"), caption }, (place) => {
    const find = (id?: string) => dots.find((dot) => dot.id === id);
    // A winner that was tidied after the search has no search score, and stands where its parent does.
    const winner = after.id === before.id ? undefined : (find(after.id) ?? find(after.parent));
    return [
      marks(dots, ({ safety, quality }) => place(safety, quality)),
      label("start", find(before.id), place, 23),
      label(view.result ? "winner" : "leader", winner, place, -13),
    ];
  });
}

function dotsOf({ view, start }: Report): Dot[] {
  return [...view.designs.values()].flatMap(({ id, generation, search }: DesignView) => {
    if (!search || search.quality === null || search.safety === null) return [];
    const { quality, safety, broken } = search;
    return [{ id, generation, quality, safety, isBarred: broken.length > start.settings.maxBrokenTasks }];
  });
}

function marks(dots: readonly Dot[], where: (dot: Dot) => ReturnType<Place>): Content {
  return [...groupBy(dots, (dot) => JSON.stringify([where(dot), dot.isBarred])).values()].map((same) => {
    const [dot] = same;
    if (!dot) return undefined;
    const { x, y } = where(dot);
    const radius = Math.min(7, 3.5 * Math.sqrt(same.length)).toFixed(1);
    const about = `${someOf(same.map(({ id }) => id))}: quality ${score(dot.quality)}, safety ${score(dot.safety)}`;
    return html`<circle class="${dot.isBarred && "barred"}" cx="${x}" cy="${y}" r="${radius}"><title>${about}</title></circle>`;
  });
}

function label(text: string, dot: Dot | undefined, place: Place, below: number): Content {
  if (!dot) return undefined;
  const { x, y } = place(dot.safety, dot.quality);
  return html`<circle class="ring" cx="${x}" cy="${y}" r="9"/>
    <text class="label" x="${x}" y="${y + below}" text-anchor="${dot.safety > 4.8 ? "end" : "middle"}">${text}</text>`;
}
