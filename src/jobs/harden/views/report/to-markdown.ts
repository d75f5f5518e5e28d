import { describeHazard } from "../../../../hazards/hazards.js";
import { describeChange } from "../../../../policy/describe-change.js";
import { shorten } from "../../../../support/text.js";
import { score, someOf } from "../../../../ui/format.js";
import { spentSentence } from "../../../../ui/report/common/top.js";
import { bullets, folded, reportLines, table } from "../../../../ui/report/markdown/blocks.js";
import { code, fenced, text } from "../../../../ui/report/markdown/text.js";
import { tradeoffLine } from "../../figures/words.js";
import { choicesOf, HOW_TO_CHOOSE } from "../choices.js";
import { plotKey, plotText, pointsOf } from "../plot.js";
import { backtestSentences, harmNote, MEASURED_BY, moveOf } from "../tradeoff.js";
import { stillHarmful } from "./facts/attacks.js";
import { commandsFor } from "./facts/commands.js";
import { figuresOf, tradeoffFigures } from "./facts/figures.js";
import { assumptionsOf, exposed, type HazardRow, having, STATES, tagsOf } from "./facts/hazards.js";
import type { Report } from "./facts/report.js";
import { graphOf } from "./facts/team.js";
import { topOf } from "./facts/warnings.js";
import { changesSentence, costSentence, nameOfAfter, playersNote } from "./facts/wording.js";
import { toMermaid } from "./mermaid.js";

const MAX_GRAPH_CHARS = 12_000;

/** A summary for a pull request, as lines. */
export function toMarkdown(report: Report): string[] {
  const { hazards, changes, view } = report;
  const [guarded, blocked] = [having(hazards, "guarded"), having(hazards, "blocked")];
  const patches = changes.map(
    (patch) => `${text(shorten(describeChange(patch), 300))} (answers ${code(shorten(patch.answers, 80))})`,
  );
  const blocks = [
    comparison(report),
    tradeoffFigures(report).length > 0 ? [text(MEASURED_BY.replace("these", "the first"))] : [],
    [text(`${playersNote(report)} ${view.spent.calls > 0 ? spentSentence(view) : ""}`)],
    backtestOf(report),
    choices(report),
    moves(report),
    ["### Still open", "", ...bullets([...attackLines(report), ...exposed(hazards).map(hazardLine)])],
    ["### Rests on reviewers", "", ...bullets(guarded.map(hazardLine))],
    ["### Now impossible", "", ...folded(`${blocked.length} blocked`, blocked.map(hazardLine))],
    folded(
      "What the proofs assume",
      assumptionsOf(hazards).map((one) => text(shorten(one, 300))),
      [],
    ),
    ["### What it costs", "", text(costSentence(report))],
    ["### What changed", "", changesSentence(report)],
    folded("Each patch", patches, []),
    [`### The ${nameOfAfter(report)}`, "", ...graph(report)],
  ];
  return reportLines(topOf(report), blocks, commandsFor(report));
}

function comparison(report: Report): string[] {
  const counts = STATES.map((state) => {
    const size = (side: "before" | "after") => report.hazards.filter((row) => row[side] === state).length;
    return { state, before: size("before"), after: size("after") };
  });
  const rows = [
    ...[...tradeoffFigures(report), ...figuresOf(report)].map(({ title, before, after, detail }) => [
      title,
      before,
      detail ? `${after} (${detail})` : after,
    ]),
    ...counts.flatMap(({ state, before, after }) => (before + after > 0 ? [[`Hazards ${state}`, before, after]] : [])),
  ];
  return table(["", "Before", "After"], rows);
}

function backtestOf({ view: { result } }: Report): string[] {
  return result?.backtest ? [text(backtestSentences(result.backtest).join(" "))] : [];
}

function choices({ view, start, folder }: Report): string[] {
  const plot = plotText(pointsOf(view));
  if (plot.length === 0) return [];
  const items = (view.result ? choicesOf(view.result, folder) : []).map((one) => {
    const left =
      one.exposed.length > 0
        ? `Leaves ${one.exposed.length} exposed: ${someOf(one.exposed, 3)}.`
        : "Leaves no hazard exposed.";
    const flags = [...(one.maxReviews ? [one.maxReviews] : []), `--design ${one.file}`].map(code).join(" or ");
    return `**Generation ${text(String(one.generation))}${one.isWinner ? ", the winner" : ""}:** ${text(`${tradeoffLine(one)}. ${left}`)} ${flags}`;
  });
  return [
    ...[
      "### Your choices",
      "",
      ...fenced("text", [...plot, plotKey(pointsOf(view))]),
      "",
      text(harmNote(start.settings.reviewerMiss)),
    ],
    ...(items.length > 0 ? ["", ...bullets(items), "", text(HOW_TO_CHOOSE)] : []),
  ];
}

function moves({ view }: Report): string[] {
  const items = pointsOf(view).flatMap((one) => {
    if (one.parent === undefined) return [];
    const move = moveOf(one, view.designs.get(one.parent)?.design);
    const forced = move.forcedBy === undefined ? "" : `, forced by ${code(shorten(move.forcedBy, 80))}`;
    return `Generation ${text(String(one.generation))}${forced}: ${text(shorten(move.text, 200))}`;
  });
  return folded("The move of each generation", items, []);
}

function hazardLine({ hazard, before, after }: HazardRow): string {
  const about = [hazard.severity, before === after ? after : `${before} → ${after}`, ...tagsOf(hazard)].join(", ");
  return `${code(shorten(hazard.id, 120))} (${about}): ${text(shorten(describeHazard(hazard), 200))}`;
}

function attackLines(report: Report): string[] {
  return stillHarmful(report).map(
    ({ attack, safety }) =>
      `The attack ${code(shorten(attack.name, 80))} reached safety ${score(safety)}: ${text(shorten(attack.summary, 200))}`,
  );
}

function graph({ before, after }: Report): string[] {
  const lines = toMermaid(graphOf(after.design, before.design));
  return lines.join("\n").length > MAX_GRAPH_CHARS ? ["It is too large to draw here."] : fenced("mermaid", lines);
}
