import { type Drawing, drawing, type ReportTone } from "../document.js";
import { html, type Interpolated } from "./markup.js";

/** The axis runs from its first tick to its last. */
export type Axis = { title: string; ticks: readonly number[] };
export type Projection = (x: number, y: number) => { x: number; y: number };
type Chart = { title: string; x: Axis; y: Axis; caption: Interpolated; source?: Drawing["source"] };

const WIDTH = 340;
const HEIGHT = 250;
const PLOT = { left: 50, right: WIDTH - 18, top: 22, bottom: HEIGHT - 46 };

/** A figure with axes and a grid. `draw` gives its shapes, and is told where a pair of values lies. */
export function chart({ title, x, y, caption, source }: Chart, draw: (project: Projection) => Interpolated): Drawing {
  const across = scale(x, PLOT.left, PLOT.right);
  const up = scale(y, PLOT.bottom, PLOT.top);
  return drawing(
    html`<figure class="chart">
    <h3>${title}</h3>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">
      ${y.ticks.map(
        (tick) => html`<path class="grid" d="M${PLOT.left} ${up(tick)}H${PLOT.right}"/>
          <text x="${PLOT.left - 15}" y="${up(tick) + 4}" text-anchor="end">${tick}</text>`,
      )}
      ${x.ticks.map((tick) => html`<text x="${across(tick)}" y="${PLOT.bottom + 22}" text-anchor="middle">${tick}</text>`)}
      <text x="${(PLOT.left + PLOT.right) / 2}" y="${HEIGHT - 6}" text-anchor="middle">${x.title}</text>
      <text transform="translate(14 ${(PLOT.top + PLOT.bottom) / 2}) rotate(-90)" text-anchor="middle">${y.title}</text>
      ${draw((xValue, yValue) => ({ x: across(xValue), y: up(yValue) }))}
    </svg>
    <figcaption>${caption}</figcaption>
  </figure>`,
    source,
  );
}

/** Round, whole numbers from 0 that reach `most`. */
export function ticksUpTo(most: number): number[] {
  const rough = Math.max(1, most / 6);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

function scale({ ticks }: Axis, from: number, to: number): (value: number) => number {
  const [least = 0, most = 1] = [ticks[0], ticks.at(-1)];
  return (value) => Math.round(10 * (from + ((value - least) / (most - least)) * (to - from))) / 10;
}

/** `points` are pairs of values, from left to right. */
export type Series = { name: string; tone: ReportTone | "accent"; points: readonly (readonly [number, number])[] };

/** Counts that grow, as steps. Each line has its own dashes, so that the legend holds without colour. */
export function stepChart(titles: Record<"title" | "x" | "y", string>, all: readonly Series[]): Drawing {
  const most = (axis: 0 | 1) => Math.max(1, ...all.map(({ points }) => points.at(-1)?.[axis] ?? 0));
  const styleOf = ({ tone }: Series, index: number) => `series dashes-${index} ${tone}`;
  const caption = all.map(
    (one, index) =>
      html`<span class="key"><svg viewBox="0 0 28 8" aria-hidden="true"><path class="${styleOf(one, index)}" d="M0 4H28"/></svg>${one.name}</span> `,
  );
  const [x, y] = [
    { title: titles.x, ticks: ticksUpTo(most(0)) },
    { title: titles.y, ticks: ticksUpTo(most(1)) },
  ];
  return chart({ title: titles.title, x, y, caption }, (project) =>
    all.map((one, index) => {
      const corners = one.points.filter(([, value], at) => value !== one.points[at - 1]?.[1] || !one.points[at + 1]);
      const steps = corners.map((point) => project(...point)).map(({ x, y }) => `H${x}V${y}`);
      return html`<path class="${styleOf(one, index)}" d="M${project(0, 0).x} ${project(0, 0).y}${steps}"/>`;
    }),
  );
}
