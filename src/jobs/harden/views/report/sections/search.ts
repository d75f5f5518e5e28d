import { count, shorten } from "../../../../../support/text.js";
import { score, someOf, tally } from "../../../../../ui/format.js";
import {
  badge,
  type Content,
  code,
  container,
  details,
  note,
  type Section,
  small,
  table,
} from "../../../../../ui/report/document.js";
import type { DesignView } from "../../view.js";
import type { ReportData } from "../data/report-data.js";
import { curve, tradeOff } from "./charts.js";

const MAX_ROWS = 1000;

export function searchSection(report: ReportData): Section {
  const { view } = report;
  const designs = [...view.designs.values()];
  const unplotted = designs.filter(({ objective }) => typeof objective !== "number").length;
  const head = ["Generation", "Design", "Parent", "Safety", "Quality", "Tasks", "Notes"];
  const rows = designs.slice(0, MAX_ROWS).map((design) => row(design, report));
  const title =
    designs.length > MAX_ROWS
      ? `The first ${MAX_ROWS} of ${designs.length} designs`
      : `Every design (${designs.length})`;
  const body = [
    note(
      "These are the search's own scores, on the tasks and hazards that it could see.",
      view.result?.confirmed && " The figures at the top come from playing the start and the winner again.",
      unplotted > 0 && ` Not plotted, for lack of a search score: ${count(unplotted, "design")}.`,
      designs.some(({ move, search }) => move && !search) &&
        " A design that cannot win gets its three figures, and no scores.",
    ),
    container("charts", curve(report, "safety", "Safety"), curve(report, "quality", "Quality"), tradeOff(report)),
    container("rows", details(title, table(head, rows), { isOpen: designs.length <= 30 })),
  ];
  return { id: "search", title: "The search", body, inMarkdown: "omitted" };
}

function row(design: DesignView, { view, before, after }: ReportData): Content[] {
  const { id, generation, parent, search, confirmation, dropped, move } = design;
  const problem = (title: string, cause?: string) =>
    cause !== undefined && [badge(title, "warn"), small(` ${shorten(cause, 160)} `)];
  const notes = [
    id === before.id && [badge("start"), " "],
    id === after.id && id === view.leader && [badge(view.result ? "winner" : "leader"), " "],
    problem("dropped", dropped),
    problem("no score", search?.noScore),
    problem("not attacked", search?.notAttacked),
    problem("breaks tasks", search?.broken.length ? someOf(search.broken) : undefined),
    !search &&
      dropped === undefined &&
      small(confirmation ? "tidied after the search" : move ? "measured only" : "not scored yet"),
  ];
  const figures = search ? [score(search.safety), score(search.quality), tally(search.tasks)] : ["–", "–", "–"];
  return [generation, code(id), parent && code(parent), ...figures, notes];
}
