import { describeHazard } from "../../../../hazards/hazards.js";
import { describeChange } from "../../../../policy/describe-change.js";
import { shorten } from "../../../../support/text.js";
import { score } from "../../../../ui/format.js";
import { spentSentence } from "../../../../ui/report/common/top.js";
import { bullets, folded, reportLines, table } from "../../../../ui/report/markdown/blocks.js";
import { code, fenced, text } from "../../../../ui/report/markdown/text.js";
import { stillHarmful } from "./facts/attacks.js";
import { commandsFor } from "./facts/commands.js";
import { figuresOf } from "./facts/figures.js";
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
    [text(`${playersNote(report)} ${view.spent.calls > 0 ? spentSentence(view) : ""}`)],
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
    ...figuresOf(report).map(({ title, before, after, detail }) => [
      title,
      before,
      detail ? `${after} (${detail})` : after,
    ]),
    ...counts.flatMap(({ state, before, after }) => (before + after > 0 ? [[`Hazards ${state}`, before, after]] : [])),
  ];
  return table(["", "Before", "After"], rows);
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
