import { priceOf } from "../models/prices.js";
import type { Bill, Estimate } from "../runs/bill.js";
import { BUILT_IN, playerNames } from "../runs/players.js";
import { groupBy, sum, unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import { throwIfAny } from "../system/files/problems.js";
import { blaming, type GridCell } from "./cells.js";
import { checkInput } from "./check-input.js";
import type { Grid } from "./grid.js";
import { gridJobOf } from "./jobs.js";

/** As the estimate of one run, and null if models play a job that has none. A cell that was begun counts in full. */
export type BatchCost = ({ least: Bill; most: Bill } | { least: null; most: null }) & { unpriced: string[] };

/** Also rejects for a system that cannot be played, and for a cap in dollars that cannot be kept. */
export async function costOf(grid: Grid, cells: readonly GridCell[]): Promise<BatchCost> {
  const { estimate } = gridJobOf(grid.job);
  const modelSets = unique(cells, ({ at }) => at);
  for (const cell of modelSets) await blaming(grid, cell.at.models, () => checkInput(cell));

  const unpriced: string[] = [];
  for (const name of unique(modelSets.flatMap(modelsOf)))
    if (!(await priceOf(name, grid.settings.prices))) unpriced.push(name);
  if (grid.settings.maxCost !== undefined && unpriced.length > 0) {
    const cause = `The price of ${listOf(unpriced)} is unknown, so maxCost cannot be kept.`;
    const hint = `Add it to settings, in dollars per million tokens: prices: { "${unpriced[0]}": { input: 1, output: 5 } }. Or cap with maxTokens.`;
    throwIfAny([{ path: ["settings", "maxCost"], cause, hint }], grid.locate);
  }

  const costs: Estimate[] = [];
  for (const alike of groupBy(paidAmong(cells), ({ point }) => JSON.stringify({ ...point, eta: null })).values()) {
    if (!estimate) return { least: null, most: null, unpriced };
    const { system, settings } = alike[0] as GridCell;
    const each = await estimate(system, settings);
    costs.push(...alike.map(() => each));
  }
  return { least: totalOf(costs.map(({ least }) => least)), most: totalOf(costs.map(({ most }) => most)), unpriced };
}

/** The cells that may call a model. */
export function paidAmong(cells: readonly GridCell[]): GridCell[] {
  return cells.filter((cell) => modelsOf(cell).length > 0);
}

function modelsOf({ job, settings, system: { design } }: GridCell): string[] {
  const members = playerNames(settings).agents === BUILT_IN ? [] : [...design.agents, ...design.reviewers];
  const names = [...Object.values(gridJobOf(job).playersOf(settings)), ...members.flatMap(({ model }) => model ?? [])];
  return names.filter((name) => name !== BUILT_IN);
}

function totalOf(bills: readonly Bill[]): Bill {
  return {
    calls: sum(bills.map(({ calls }) => calls)),
    inputTokens: sum(bills.map(({ inputTokens }) => inputTokens)),
    outputTokens: sum(bills.map(({ outputTokens }) => outputTokens)),
    dollars: totalDollars(bills),
  };
}

/** One unknown amount makes the total unknown. */
export function totalDollars(parts: readonly { dollars: number | null }[]): number | null {
  return parts.some(({ dollars }) => dollars === null) ? null : sum(parts.map(({ dollars }) => dollars ?? 0));
}
