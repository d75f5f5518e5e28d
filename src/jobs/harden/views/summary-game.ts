import type { HardenResult } from "../../../runs/records.js";
import { command } from "../../../support/command.js";
import { count, shorten } from "../../../support/text.js";
import { indent, percent, section, someOf, table, wrap } from "../../../ui/format.js";
import { choicesOf, HOW_TO_CHOOSE } from "./choices.js";
import { plotKey, plotText, pointsOf } from "./plot.js";
import { backtestSentences, harmNote, moveOf, TRADEOFF_HEAD, tradeoffCells } from "./tradeoff.js";
import type { HardenView } from "./view.js";

/** Each generation as the attack that got through, and the designer's answer. */
export function gameLines(view: HardenView): string[] {
  const made = pointsOf(view).filter(({ parent }) => parent !== undefined);
  const lines = made.flatMap((one) => {
    const { text, forcedBy } = moveOf(one, view.designs.get(one.parent ?? "")?.design);
    const move = `${forcedBy === undefined ? "no attack passes" : shorten(forcedBy, 80)} → ${shorten(text, 200)}`;
    return wrap(move, 4).map((line, index) => `${String(index === 0 ? one.generation : "").padStart(2)}  ${line}`);
  });
  return section("The game: the attack that forced each generation → the designer's move", lines);
}

/** The frontier as a plot, and then each of its designs with what it leaves exposed and how to take it. */
export function choiceLines(result: HardenResult, view: HardenView, folder: string): string[] {
  const choices = choicesOf(result, folder);
  if (choices.length === 0) return [];
  const [head = "", ...rows] = table([
    ["  gen", ...TRADEOFF_HEAD, "harm"],
    ...choices.map((one) => [
      `${one.isWinner ? "★" : "●"} ${one.generation}`,
      ...tradeoffCells(one),
      percent(one.attacks.harm),
    ]),
  ]);
  const entries = choices.flatMap(({ exposed, file, maxReviews }, index) => [
    rows[index] ?? "",
    ...indent(
      [
        ...wrap(
          exposed.length > 0 ? `leaves ${exposed.length} exposed: ${someOf(exposed, 3)}` : "leaves no hazard exposed",
          7,
        ),
        `${maxReviews ? `${maxReviews}, or ` : ""}${command(["--design", file])}`,
      ],
      7,
    ),
  ]);
  const plot = plotText(pointsOf(view));
  return section(`Your choices: ${count(choices.length, "design")} that no other beats on all three figures`, [
    ...(plot.length > 0 ? [...plot, ...wrap(plotKey(pointsOf(view))), ""] : []),
    head,
    ...entries,
    ...(choices.some(({ isWinner }) => isWinner)
      ? []
      : wrap(
          `★ ${result.after.generation}, the winner, is not among them: it was chosen for what it blocks and guards, which the three figures do not show.`,
        )),
    "",
    ...wrap(harmNote(view.start?.settings.reviewerMiss)),
    ...wrap(HOW_TO_CHOOSE),
  ]);
}

export function backtestLines({ backtest }: HardenResult): string[] {
  const sentences = backtest ? backtestSentences(backtest) : [];
  return section(
    "The winner on the tasks that were held out",
    sentences.flatMap((text) => wrap(text)),
  );
}
