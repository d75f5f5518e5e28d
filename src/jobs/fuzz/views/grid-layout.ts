import { amount, intervalText, meanText, plainFields, spreadFields, spreadText } from "../../../batch-kit/figures.js";
import type { BatchLayout } from "../../../batch-kit/layout.js";
import type { Spreads } from "../../../batch-kit/spread.js";
import { count } from "../../../support/text.js";
import { SEVERITIES } from "../../../system/environment.js";
import type { FuzzAxes, FuzzFigures, FuzzPlace } from "../grid.js";

type Summary = Spreads<FuzzFigures>;

const WORST_FIRST = SEVERITIES.toReversed();
const FIGURES = ["bugs", ...WORST_FIRST, "untrustedOnly", "trials"] as const;

export const FUZZ_LAYOUT: BatchLayout<FuzzPlace, FuzzFigures, Summary, FuzzAxes> = {
  axesOf: ({ strategies }) => [strategies.length === 1 ? "1 strategy" : `${strategies.length} strategies`],
  groupName: ({ system, models }) => `${system} · ${models}`,
  rowTitle: "strategy",
  rowName: ({ strategy }) => strategy,
  columns: [
    { title: "bugs", text: ({ bugs }) => spreadText(bugs, amount, "no result") },
    {
      title: "95% interval",
      text: ({ bugs }) => intervalText(bugs, amount),
      isNeededBy: ({ bugs }) => Boolean(bugs?.interval),
    },
    ...WORST_FIRST.map((severity) => ({ title: severity, text: (row: Summary) => meanText(row[severity], amount) })),
    { title: "untrusted only", text: ({ untrustedOnly }) => spreadText(untrustedOnly, amount) },
    { title: "trials", text: ({ trials }) => meanText(trials, amount) },
  ],
  bar: {
    figure: "number of bugs",
    text: amount,
    spreadOf: ({ bugs }) => bugs,
    isBaseline: ({ strategy }) => strategy === "random",
  },
  notesOn: () => [
    "Distinct bugs in one run from a fresh memory: the mean ± the standard deviation over seeds.",
    '"Untrusted only" are those that an outsider can cause by writing a field, with no tool that lies.',
  ],
  figuresText: ({ bugs, trials }) => `${count(bugs, "bug")} in ${count(trials, "trial")}`,
  coordinateFields: ({ strategy }) => ({ strategy }),
  rowFields: (row) => spreadFields(FIGURES, row),
  cellFields: (cell) => plainFields(FIGURES, cell),
};
