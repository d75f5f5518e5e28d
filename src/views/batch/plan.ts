import type { Plan } from "../../batch/plan.js";
import { count, listOf } from "../../support/text.js";
import { billLines } from "../estimate.js";
import { dollars, wrap } from "../format.js";

/** What a batch is about to play, and what that may cost. */
export function planLines(plan: Plan): string[] {
  const { name, grid, cells, finished, left, begun, changed, out } = plan;
  const axes = [
    count(grid.systems.length, "system"),
    `${count(grid.models.length, "set")} of models`,
    `${count(grid.epsilon.length, "value")} of ε`,
    count(grid.baselines.length + (grid.harden ? grid.eta.length : 0), "design"),
    count(grid.seeds.length, "seed"),
  ];
  const resumed = begun.length > 0 ? `, ${begun.length} of them begun` : "";
  return [
    `${name}: ${count(cells.length, "cell")} (${axes.join(" × ")}).`,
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
  if (most.calls === 0) return ["It calls no model, and costs nothing."];
  const { maxCost, maxTokens, maxCalls } = grid.settings;
  const caps = [
    maxCost !== undefined && dollars(maxCost * left.length),
    maxTokens !== undefined && count(maxTokens * left.length, "token"),
    maxCalls !== undefined && count(maxCalls * left.length, "call"),
  ].filter((cap) => typeof cap === "string");
  return [
    `An estimate for the ${count(left.length, "cell")} left${begun.length > 0 ? ", each counted in full" : ""}:`,
    ...billLines(least, most),
    ...(unpriced.length > 0 ? wrap(`The price of ${listOf(unpriced)} is unknown: give it under settings.prices.`) : []),
    ...wrap(
      caps.length > 0
        ? `Caps hold for each cell, which makes at most ${listOf(caps)} for all that are left.`
        : "Nothing caps this. To be sure, put maxCost, maxTokens or maxCalls under settings.",
    ),
  ];
}
