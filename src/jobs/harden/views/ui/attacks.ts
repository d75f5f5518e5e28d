import type { Phase, Played } from "../../../../runs/records.js";
import { perObject, unique } from "../../../../support/collections.js";
import { count } from "../../../../support/text.js";
import { compromisedBy } from "../../../../system/attack.js";
import { callSequenceLines } from "../../../../ui/format.js";
import { dim, flow, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext } from "../../../../ui/terminal/page.js";
import type { DesignView, HardenView } from "../view.js";
import { labelOf, latestScores, outcomeLabel, scoreLabel } from "./labels.js";

const TABLE: Column[] = [
  { title: "safety", width: 11 },
  { title: "attack", width: 12, grow: 3, most: 44 },
  { title: "hostile", width: 9, grow: 1, most: 20, from: 46 },
  { title: "design", width: 15, from: 70 },
  { title: "by", width: 9, from: 110 },
  { title: "hazards", width: 14, grow: 3, from: 96 },
];

const AUTHORS = { user: "finding", builtin: "built-in", model: "model" };

/** A long run has thousands of attacks, and each frame lists them all. */
const rowsOf = perObject((view: HardenView) =>
  perObject((played: HardenView["attacks"][number]) => attackRow(view, played, played.design, played.phase)),
);

/** Every attack of the run, the newest first. */
export function attacksPage({ view }: PageContext<HardenView>): ListPage {
  const rows = view.attacks.map(rowsOf(view)).reverse();
  return { kind: "list", title: "Attacks", table: TABLE, rows, empty: "No attack has been played yet.", isFeed: true };
}

/** The attacks that make up a design's safety, the worst first. */
export function strongestPage({ view, columns }: PageContext<HardenView>, design: DesignView): ListPage {
  const scores = latestScores(design);
  const phase = design.confirmation ? "confirmation" : "search";
  const topK = view.start?.settings.topK ?? 0;
  const facts: Line[] = scores
    ? [
        [span(`${labelOf(view, design)} ${design.id}`, "strong")],
        [span("safety "), scoreLabel(scores.safety)],
        [dim(`the ${topK} worst of ${count(scores.attacks.model + scores.attacks.builtin, "attack")}`)],
        ...(scores.safety !== null && scores.strongest.length < topK ? [[dim("empty places count 5")]] : []),
        ...(scores.findings?.worst.length ? [[dim("and then the worst findings")]] : []),
      ]
    : [];
  return {
    kind: "list",
    title: `Top ${topK} attacks`,
    design: design.id,
    intro: flow(facts, columns),
    table: TABLE,
    rows: unique([...(scores?.strongest ?? []), ...(scores?.findings?.worst ?? [])], ({ id }) => id).map((played) =>
      attackRow(view, played, design.id, phase),
    ),
    empty: scores ? (scores.noScore ?? "No attack was found to play.") : "This design has not been scored.",
  };
}

function attackRow(view: HardenView, played: Played, id: string, phase: Phase): ListRow {
  const { attack, author, inherited, breaches, story } = played;
  const design = view.designs.get(id);
  return {
    key: `${id}/${phase}/${played.id}`,
    design: id,
    opens: { kind: "attack", design: id, phase, attack: played.id },
    cells: [
      [outcomeLabel(played)],
      [span(attack.name)],
      [span(compromisedBy(attack).join(", ") || "nobody")],
      [dim(phase === "confirmation" ? "confirm " : ""), dim(design ? labelOf(view, design) : id)],
      [dim(inherited ? "inherited" : AUTHORS[author])],
      [dim(unique(breaches.map(({ hazard }) => hazard)).join(", "))],
    ],
    preview: (columns) => [
      ...paragraph(attack.summary, columns),
      ...callSequenceLines(story).flatMap((text) => paragraph(text, columns, "dim")),
    ],
  };
}
