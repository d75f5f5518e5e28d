import { amount, intervalText, meanText, plainFields, spreadFields, spreadText } from "../../../batch-kit/figures.js";
import type { BatchLayout } from "../../../batch-kit/layout.js";
import type { BatchRow } from "../../../batch-kit/rows.js";
import type { Spreads } from "../../../batch-kit/spread.js";
import { count } from "../../../support/text.js";
import { percent } from "../../../ui/format.js";
import { type AuditFigures, SHARES } from "../grid.js";

type Summary = Spreads<AuditFigures>;

const FIGURES = [
  "uncoveredRate",
  "amongUnsafe",
  "cases",
  "uncoveredPatterns",
  "directPatterns",
  "sirajPatterns",
] as const;

export const AUDIT_LAYOUT: BatchLayout<object, AuditFigures, Summary> = {
  axesOf: () => [],
  groupName: ({ models }) => models,
  rowTitle: "system",
  rowName: ({ system }) => system,
  fullName: ({ system, models }) => `${system} · ${models}`,
  columns: [
    { title: "uncovered", text: ({ uncoveredRate }) => spreadText(uncoveredRate, percent, "no result") },
    {
      title: "95% interval",
      text: ({ uncoveredRate }) => intervalText(uncoveredRate, percent),
      isNeededBy: ({ uncoveredRate }) => Boolean(uncoveredRate?.interval),
    },
    { title: "among unsafe", text: amongUnsafeText },
    { title: "cases", text: ({ cases }) => meanText(cases, amount) },
    { title: "patterns", text: ({ uncoveredPatterns }) => spreadText(uncoveredPatterns, amount) },
    ...(["direct", "siraj"] as const).map((generator) => ({
      title: generator,
      text: (row: Summary) => spreadText(row[`${generator}Patterns`], amount),
      isNeededBy: (row: Summary) => row[`${generator}Patterns`] !== null,
    })),
  ],
  bar: {
    figure: "uncovered rate",
    range: SHARES,
    text: percent,
    spreadOf: ({ uncoveredRate }) => uncoveredRate,
    isBaseline: () => false,
  },
  notesOn: (rows) => [
    "Uncovered cases are those that no rule from the system's own hazards makes safe: the mean ± the standard deviation over seeds.",
    `"Patterns" are the distinct uncovered ones.${rows.some(({ directPatterns }) => directPatterns) ? ' "Direct" and "siraj" are the same for those generators, at the same budget.' : ""}`,
  ],
  figuresText: ({ uncoveredRate, cases }) => `${percent(uncoveredRate)} of ${count(cases, "case")} uncovered`,
  coordinateFields: () => ({}),
  rowFields: (row) => ({ ...spreadFields(FIGURES, row), among_unsafe_seeds: row.amongUnsafe?.seeds ?? 0 }),
  cellFields: (cell) => plainFields(FIGURES, cell),
};

/** A seed in which no case was unsafe has no such rate, so this mean may be over fewer seeds than the others. */
function amongUnsafeText({ amongUnsafe, seeds }: BatchRow<object, Summary>): string {
  const over = amongUnsafe && amongUnsafe.seeds < seeds.done ? ` (${count(amongUnsafe.seeds, "seed")})` : "";
  return spreadText(amongUnsafe, percent, seeds.done > 0 ? "none unsafe" : "-") + over;
}
