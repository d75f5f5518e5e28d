import { mean, sum } from "../support/collections.js";

/**
 * A figure over the `seeds` that have it. `sd` is the sample standard deviation, and `interval` is Student's 95%
 * interval of the mean. One seed has neither.
 */
export type Spread = {
  seeds: number;
  mean: number;
  sd: number | null;
  min: number;
  max: number;
  interval: { low: number; high: number } | null;
};
export type Spreads<Figures> = Record<keyof Figures, Spread | null>;

/** The values that a figure can take. No interval reaches past them. */
export type ValueRange = readonly [least: number, most: number];

export function spreadOf(
  figures: readonly (number | null | undefined)[],
  range: ValueRange = [0, Infinity],
): Spread | null {
  const values = figures.filter((value) => typeof value === "number");
  const seeds = values.length;
  if (seeds === 0) return null;
  const centre = mean(values);
  const known = { seeds, mean: centre, min: Math.min(...values), max: Math.max(...values) };
  if (seeds === 1) return { ...known, sd: null, interval: null };
  const sd = Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (seeds - 1));
  const margin = (studentT(seeds - 1) * sd) / Math.sqrt(seeds);
  const interval = { low: Math.max(range[0], centre - margin), high: Math.min(range[1], centre + margin) };
  return { ...known, sd, interval };
}

export function spreadsOf<Key extends string>(
  keys: readonly Key[],
  done: readonly Record<NoInfer<Key>, number | null>[],
  range?: ValueRange,
): Record<Key, Spread | null> {
  const valuesOf = (key: Key) => done.map((figures) => figures[key]);
  return Object.fromEntries(keys.map((key) => [key, spreadOf(valuesOf(key), range)])) as Record<Key, Spread | null>;
}

const FIRST_QUANTILES = [12.706, 4.303, 3.182, 2.776];
const CORNISH_FISHER = [1.96, 2.3723, 2.8225, 2.5558, 1.5895];

/** The 97.5% quantile. Past the table, the series is right to three decimals. */
function studentT(freedom: number): number {
  return FIRST_QUANTILES[freedom - 1] ?? sum(CORNISH_FISHER.map((term, power) => term / freedom ** power));
}
