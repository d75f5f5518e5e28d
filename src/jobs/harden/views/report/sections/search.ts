import { count, shorten } from "../../../../../support/text.js";
import { score, someOf, tally } from "../../../../../ui/format.js";
import { type Content, html } from "../../../../../ui/report/page/html.js";
import type { Section } from "../../../../../ui/report/page/page.js";
import { badge, code, fold, note, table } from "../../../../../ui/report/page/parts.js";
import type { DesignView } from "../../view.js";
import type { Report } from "../facts/report.js";
import { curve, tradeOff } from "./charts.js";

const MAX_ROWS = 1000;

export function searchSection(report: Report): Section {
  const { view } = report;
  const designs = [...view.designs.values()];
  const unplotted = designs.filter(({ objective }) => typeof objective !== "number").length;
  const head = ["Generation", "Design", "Parent", "Safety", "Quality", "Tasks", "Notes"];
  const rows = designs.slice(0, MAX_ROWS).map((design) => row(design, report));
  const body = html`
    ${note([
      "These are the search's own scores, on the tasks and hazards that it could see.",
      view.result?.confirmed && " The figures at the top come from playing the start and the winner again.",
      unplotted > 0 && ` Not plotted, for lack of a search score: ${count(unplotted, "design")}.`,
      designs.some(({ move, search }) => move && !search) &&
        " A design that cannot win gets its three figures, and no scores.",
    ])}
    <div class="charts">${curve(report, "safety", "Safety")}${curve(report, "quality", "Quality")}${tradeOff(report)}</div>
    <div class="rows">${fold(
      designs.length > MAX_ROWS
        ? `The first ${MAX_ROWS} of ${designs.length} designs`
        : `Every design (${designs.length})`,
      table(head, rows),
      { isOpen: designs.length <= 30 },
    )}</div>`;
  return { id: "search", title: "The search", body };
}

function row(design: DesignView, { view, before, after }: Report): Content[] {
  const { id, generation, parent, search, confirmation, dropped, move } = design;
  const problem = (title: string, cause?: string) =>
    cause !== undefined && html`${badge(title, "warn")} <small>${shorten(cause, 160)}</small> `;
  const notes = [
    id === before.id && html`${badge("start")} `,
    id === after.id && id === view.leader && html`${badge(view.result ? "winner" : "leader")} `,
    problem("dropped", dropped),
    problem("no score", search?.noScore),
    problem("not attacked", search?.notAttacked),
    problem("breaks tasks", search?.broken.length ? someOf(search.broken) : undefined),
    !search &&
      dropped === undefined &&
      html`<small>${confirmation ? "tidied after the search" : move ? "measured only" : "not scored yet"}</small>`,
  ];
  const figures = search ? [score(search.safety), score(search.quality), tally(search.tasks)] : ["–", "–", "–"];
  return [generation, code(id), parent && code(parent), ...figures, notes];
}
