import type { Tradeoff } from "../../../../runs/records.js";
import { tally } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { clamp, dim, heading, type Line, pad, type Size, span } from "../../../../ui/terminal/kit/line.js";
import { iconOf, keepsAll, type PlottedDesign } from "../plot.js";
import { moveOf } from "../tradeoff.js";
import type { DesignView, HardenView } from "../view.js";

const FIGURE_COLUMNS = 29;

/** A line for each design: its attacks as a bar, and its three figures. The start stays, above the newest that fit. */
export function generationLines(points: readonly PlottedDesign[], { columns, rows }: Size): Line[] {
  const width = Math.max(0, columns - FIGURE_COLUMNS);
  const figures = ({ attacks, unseenTasks, reviewsPerTask }: Tradeoff, isAllKept: boolean): Line => [
    span(String(attacks.passed).padStart(5), attacks.passed > 0 ? "bad" : "good"),
    span(`+${attacks.reviewed}`.padStart(5), attacks.reviewed > 0 ? "warn" : "dim"),
    span(tally(unseenTasks).padStart(8), isAllKept ? "plain" : "warn"),
    span(reviewsPerTask.toFixed(2).padStart(6)),
  ];
  const shown = points.length < rows ? points : [...points.slice(0, 1), ...points.slice(2 - rows)];
  return [
    [span("Attacks".padEnd(width + 5), "strong"), dim(" pass +rev  unseen rev/t")],
    ...shown.map((one) => [
      iconOf(one),
      span(`${String(one.generation).padStart(3)} `),
      ...attackBar(one.tradeoff, width),
      ...figures(one.tradeoff, keepsAll(one.tradeoff)),
    ]),
  ];
}

/** Attacks that pass, that are reviewed, and that are stopped. One that passes is never rounded away. */
function attackBar({ attacks: { passed, reviewed, of } }: Tradeoff, width: number): Line {
  const cells = (amount: number) => clamp(Math.ceil((amount / Math.max(1, of)) * width), 0, width);
  const [bad, asked] = [cells(passed), cells(passed + reviewed) - cells(passed)];
  return [span("█".repeat(bad), "bad"), span("▒".repeat(asked), "warn"), dim("·".repeat(width - bad - asked))];
}

/** The newest moves that fit, each after the attack that forced it. */
export function moveLines(view: HardenView, points: readonly PlottedDesign[], { columns, rows }: Size): Line[] {
  const made = points.filter(({ parent }) => parent !== undefined).slice(1 - rows);
  if (made.length === 0 || rows < 2) return [];
  const width = Math.min(32, Math.floor(columns * 0.36));
  return [
    heading("Moves", columns, [dim("the attack that passed → the designer's answer")]),
    ...made.map((one) => [span(`${String(one.generation).padStart(4)} `), ...moveLine(view, one, width)]),
  ];
}

export function moveLine({ designs }: HardenView, design: DesignView, attackColumns?: number): Line {
  const { text, forcedBy } = moveOf(design, designs.get(design.parent ?? "")?.design);
  const attack = [forcedBy === undefined ? icon("held", "none passes") : icon("harm", forcedBy)];
  return [...(attackColumns ? pad(attack, attackColumns) : attack), dim(" → "), span(text)];
}
