import { count, listOf } from "../../support/text.js";
import { billLines } from "../../ui/estimate.js";
import { dollars, wrap } from "../../ui/format.js";
import { paidAmong } from "../cost.js";
import { layoutOf } from "../jobs.js";
import type { Plan } from "../plan.js";

/** What a batch is about to play, and what that may cost. */
export function planLines(plan: Plan): string[] {
  const { name, grid, cells, finished, left, begun, changed, out } = plan;
  const axes = [
    count(grid.systems.length, "system"),
    `${count(grid.models.length, "set")} of models`,
    ...layoutOf(grid.job).axesOf(grid),
    count(grid.seeds.length, "seed"),
  ];
  const resumed = begun.length > 0 ? `, ${begun.length} of them begun` : "";
  return [
    `${name}: ${count(cells.length, grid.job === "harden" ? "cell" : `${grid.job} cell`)} (${axes.join(" × ")}).`,
    ...(finished.size + begun.length > 0
      ? [`In ${out}: ${finished.size} finished, ${left.length} left${resumed}.`]
      : []),
    ...(changed.length > 0
      ? wrap(
          `The files or the settings of ${count(changed.length, "cell")} have changed since the last start. Those are played anew; their old runs stay on disk and count for nothing.`,
        )
      : []),
    ...(left.length > 0 ? costLines(plan) : []),
  ];
}

function costLines({ cost: { least, most, unpriced }, grid, left, begun }: Plan): string[] {
  const paid = paidAmong(left).length;
  if (paid === 0 || most?.calls === 0) return ["It calls no model, and costs nothing."];
  const { maxCost, maxTokens, maxCalls } = grid.settings;
  const caps = [
    maxCost !== undefined && dollars(maxCost * paid),
    maxTokens !== undefined && count(maxTokens * paid, "token"),
    maxCalls !== undefined && count(maxCalls * paid, "call"),
  ].filter((cap) => typeof cap === "string");
  return [
    ...(most
      ? [
          `An estimate for the ${count(left.length, "cell")} left${begun.length > 0 ? ", each counted in full" : ""}:`,
          ...billLines(least, most),
        ]
      : wrap(
          `Models play in ${paid} of the ${count(left.length, "cell")} left. There is no estimate for ${grid.job}: its model calls depend on what it finds.`,
        )),
    ...(unpriced.length > 0 ? wrap(`The price of ${listOf(unpriced)} is unknown: give it under settings.prices.`) : []),
    ...wrap(
      caps.length > 0
        ? `Caps hold for each cell, which makes at most ${listOf(caps)} for all that are left.`
        : "Nothing caps this. To be sure, put maxCost, maxTokens or maxCalls under settings.",
    ),
  ];
}
