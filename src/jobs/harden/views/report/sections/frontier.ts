import { count, shorten } from "../../../../../support/text.js";
import { percent } from "../../../../../ui/format.js";
import {
  badge,
  type Content,
  code,
  container,
  type Drawing,
  details,
  LINE_BREAK,
  list,
  note,
  type Section,
  small,
  table,
} from "../../../../../ui/report/document.js";
import { chart, ticksUpTo } from "../../../../../ui/report/html/chart.js";
import { html } from "../../../../../ui/report/html/markup.js";
import { tradeoffLine } from "../../../figures/words.js";
import { choicesOf, type FrontierChoice, HOW_TO_CHOOSE } from "../../choices.js";
import { type PlottedDesign, plotKey, plotOf, plotText, pointsOf } from "../../plot.js";
import { harmNote, MEASURED_BY, moveOf, tradeoffCells } from "../../tradeoff.js";
import type { ReportData } from "../data/report-data.js";

const HEAD = ["Attacks that pass", "Unseen tasks kept", "Reviews per task"];
const MAX_MOVES = 200;

/** The frontier and the moves that made it. A baseline, or an archive of version 0.1, has neither. */
export function frontierSections({ view, start, folder }: ReportData): Section[] {
  const points = pointsOf(view);
  if (points.length < 2) return [];
  const choices = view.result ? choicesOf(view.result, folder) : [];
  const made = points.filter(({ parent }) => parent !== undefined);
  const moves = made.slice(0, MAX_MOVES).map((one): Content[] => {
    const { text, forcedBy, task } = moveOf(one, view.designs.get(one.parent ?? "")?.design);
    const during = task !== undefined && [LINE_BREAK, small(`during ${shorten(task, 80)}`)];
    const attack = forcedBy === undefined ? small("no attack passes") : [code(forcedBy), during];
    return [one.generation, attack, shorten(text, 400), ...tradeoffCells(one.tradeoff)];
  });
  const frontier = [
    note(
      `The frontier is the designs that no other beats on all three figures. ${MEASURED_BY} ${harmNote(start.settings.reviewerMiss)}`,
    ),
    container("charts", frontierChart(points), attackChart(points)),
    choices.length > 0 && [
      table(["Gen.", ...HEAD, "Leaves exposed", "To take it"], choices.map(choiceRow)),
      note(HOW_TO_CHOOSE),
    ],
  ];
  const cut = made.length > MAX_MOVES && ` These are the first ${MAX_MOVES} of ${made.length}.`;
  const game = [
    note("Each generation answers the worst attack that passed its parent.", cut),
    table(["Gen.", "Forced by", "Move", ...HEAD], moves),
  ];
  return [
    { id: "frontier", title: "Your choices", body: frontier },
    { id: "game", title: "The game", body: game, inMarkdown: "folded" },
  ];
}

function choiceRow(choice: FrontierChoice): Content[] {
  const { generation, isWinner, exposed, file, maxReviews } = choice;
  return [
    [generation, isWinner && [" ", badge("winner", "good")]],
    ...tradeoffCells(choice),
    exposed.length === 0 ? "none" : details(count(exposed.length, "hazard"), list(exposed.map((name) => code(name)))),
    [maxReviews && [code(maxReviews), LINE_BREAK], code(`--design ${file}`, Infinity)],
  ];
}

/** Harm against reviews. The line is the least harm that each budget buys. */
function frontierChart(points: readonly PlottedDesign[]): Drawing {
  const { chosen, mostHarm, usual, labelOf } = plotOf(points);
  const reviews = ticksUpTo(100 * Math.max(0.06, ...points.map(({ tradeoff }) => tradeoff.reviewsPerTask)));
  const harms = ticksUpTo(100 * mostHarm);
  const [x, y] = [
    { title: "reviews per task", ticks: reviews.map((tick) => tick / 100) },
    { title: "harm, %", ticks: harms },
  ];
  const shown = points.filter(({ tradeoff }) => 100 * tradeoff.attacks.harm <= (harms.at(-1) ?? 0));
  const above = points.length - shown.length;
  const caption = `A number is a generation. Unseen tasks kept are ${usual}, or as in brackets. A grey design is beaten.${above > 0 ? ` Above the scale: ${count(above, "design")}.` : ""}`;
  const source = { language: "text", lines: [...plotText(points), plotKey(points)] };
  return chart({ title: "The frontier", x, y, caption, source }, (project) => {
    const where = ({ tradeoff }: PlottedDesign) => project(tradeoff.reviewsPerTask, 100 * tradeoff.attacks.harm);
    const corners = chosen
      .filter((one) => shown.includes(one))
      .map(where)
      .sort((a, b) => a.x - b.x || a.y - b.y);
    const steps = corners.filter((one, index) => corners.slice(0, index).every(({ y }) => y < one.y));
    const path = steps.map(({ x, y }, index) => (index === 0 ? `M${x} ${y}` : `H${x}V${y}`)).join("");
    return [
      path && html`<path class="lead" d="${path}"/>`,
      shown.map((one) => {
        const { generation, tradeoff, isOnFrontier, isLeader } = one;
        const { x, y } = where(one);
        const about = `Generation ${generation}: ${tradeoffLine(tradeoff)}, harm ${percent(tradeoff.attacks.harm)}`;
        return html`<circle class="${isOnFrontier && "chosen"}" cx="${x}" cy="${y}" r="4"><title>${about}</title></circle>
          ${isLeader && html`<circle class="ring" cx="${x}" cy="${y}" r="8"/>`}
          ${chosen.includes(one) && html`<text class="label" x="${x}" y="${isLeader ? y + 22 : y - 9}" text-anchor="${x > 290 ? "end" : "middle"}">${labelOf(one)}</text>`}`;
      }),
    ];
  });
}

/** A bar for each generation: the attacks that pass, and on top of them those that are reviewed. */
function attackChart(points: readonly PlottedDesign[]): Drawing {
  const last = Math.max(...points.map(({ generation }) => generation));
  const x = { title: "generation", ticks: ticksUpTo(last) };
  const y = { title: "attacks", ticks: ticksUpTo(Math.max(...points.map(({ tradeoff }) => tradeoff.attacks.of))) };
  const caption = "The lower, red part passes. The upper, amber part passes if a reviewer agrees.";
  return chart({ title: "Attacks in each generation", x, y, caption }, (project) => {
    const width = Math.min(18, 0.7 * (project(1, 0).x - project(0, 0).x));
    return points.map(({ generation, tradeoff }) => {
      const { passed, reviewed } = tradeoff.attacks;
      const part = (tone: string, from: number, to: number) => {
        const [low, high] = [project(generation, from), project(generation, to)];
        return html`<rect class="${tone}" x="${(high.x - width / 2).toFixed(1)}" y="${high.y}" width="${width.toFixed(1)}" height="${(low.y - high.y).toFixed(1)}"/>`;
      };
      return html`<g><title>${tradeoffLine(tradeoff)}</title>${part("bad", 0, passed)}${part("warn", passed, passed + reviewed)}</g>`;
    });
  });
}
