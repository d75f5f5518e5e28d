import { type Bill, estimate } from "../game/estimate.js";
import { obstacles } from "../game/obstacles.js";
import { BUILT_IN, playerNames } from "../game/players.js";
import { completedPlans } from "../scoring/builtin-play.js";
import { groupBy, sum, unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import { throwIfAny } from "../system/problems.js";
import type { Cell } from "./cells.js";
import type { Grid } from "./grid.js";

/** As the estimate of one run. A cell that was begun counts in full. */
export type Cost = { least: Bill; most: Bill; unpriced: string[] };

/** Also rejects for a system that cannot be played, and for a cap in dollars that cannot be kept. */
export async function costOf(grid: Grid, cells: readonly Cell[]): Promise<Cost> {
  const isFree = ({ settings }: Cell) => Object.values(playerNames(settings)).every((name) => name === BUILT_IN);
  for (const { system } of unique(cells.filter(isFree), ({ system }) => system)) {
    const plans = await completedPlans(system.brief, system.design);
    throwIfAny(await obstacles(system, plans, false), system.locate.environment);
  }

  const costs: Cost[] = [];
  const paid = cells.filter((cell) => !isFree(cell));
  for (const alike of groupBy(paid, ({ point }) => JSON.stringify({ ...point, eta: null })).values()) {
    const { system, settings } = alike[0] as Cell;
    const each = await estimate(system, settings);
    costs.push(...alike.map(() => each));
  }
  const unpriced = unique(costs.flatMap((cost) => cost.unpriced));
  if (grid.settings.maxCost !== undefined && unpriced.length > 0) {
    const cause = `The price of ${listOf(unpriced)} is unknown, so maxCost cannot be kept.`;
    const hint = `Add it to settings, in dollars per million tokens: prices: { "${unpriced[0]}": { input: 1, output: 5 } }. Or cap with maxTokens.`;
    throwIfAny([{ path: ["settings", "maxCost"], cause, hint }], grid.locate);
  }
  return { least: totalOf(costs.map(({ least }) => least)), most: totalOf(costs.map(({ most }) => most)), unpriced };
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
