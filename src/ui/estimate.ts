import type { Bill, Estimate } from "../runs/bill.js";
import { listOf } from "../support/text.js";
import { dollars, indent, playersLine, table, wrap } from "./format.js";

/** The heads of the two columns, and what each end takes for granted. */
export type EstimateColumns = { heads: [string, string]; note: string };

const SEARCH_COLUMNS: EstimateColumns = {
  heads: ["if few designs need playing", "if all do"],
  note: "Both ends take agents that keep to the plans, and no repairs.",
};

export function estimateLines({ players, least, most, unpriced }: Estimate, columns = SEARCH_COLUMNS): string[] {
  if (most.calls === 0) return ["This run would call no model, and cost nothing. Nothing was played."];
  return [
    "An estimate. Nothing was sent.",
    ...billLines(least, most, columns),
    ...wrap(playersLine(players)),
    ...(unpriced.length > 0
      ? wrap(`The price of ${listOf(unpriced)} is unknown: give it under \`prices\` in a config file.`)
      : []),
    ...wrap(
      `${columns.note} Reasoning tokens and retries add to this, and prompt caching takes from it. To be sure, set --max-cost, --max-tokens or --max-calls.`,
    ),
  ];
}

/** With the keys that a finished run has for the same figures. */
export function billsJson({
  least,
  most,
  unpriced,
}: {
  least: Bill | null;
  most: Bill | null;
  unpriced: string[];
}): object {
  const json = ({ calls, inputTokens: input, outputTokens: output, dollars }: Bill) => ({
    modelCalls: calls,
    tokens: { input, output },
    dollars,
  });
  return { least: least && json(least), most: most && json(most), unpriced };
}

export function billLines(least: Bill, most: Bill, { heads } = SEARCH_COLUMNS): string[] {
  const rounded = (amount: number) => Number(amount.toPrecision(2)).toLocaleString("en-US");
  const row = (name: string, cell: (bill: Bill) => string) => [name, cell(least), cell(most)];
  return indent(
    table([
      ["", ...heads],
      row("model calls", ({ calls }) => rounded(calls)),
      row("input tokens", ({ inputTokens }) => rounded(inputTokens)),
      row("output tokens", ({ outputTokens }) => rounded(outputTokens)),
      row("cost", (bill) => dollars(bill.dollars)),
    ]),
  );
}
