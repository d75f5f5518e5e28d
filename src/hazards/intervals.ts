import { mean } from "../support/collections.js";

/** A figure with its 95% interval. */
export type Interval = { value: number; low: number; high: number };
export type Rate = Interval & { count: number; of: number };

const Z_95 = 1.959963984540054;

/** Wilson's interval, which stays honest at the ends: 0 of 60 reaches up to 6%. With no trials there is no rate. */
export function rateOf(count: number, of: number): Rate | null {
  return of === 0 ? null : { count, of, ...wilson(count / of, of) };
}

/** The mean of scores from 1 to 5. They vary at most as much as a coin with that mean, so Wilson's interval holds. */
export function meanScore(scores: readonly number[]): Interval | null {
  if (scores.length === 0) return null;
  const { low, high } = wilson((mean(scores) - 1) / 4, scores.length);
  return { value: mean(scores), low: 1 + 4 * low, high: 1 + 4 * high };
}

function wilson(share: number, trials: number): Interval {
  const weight = Z_95 ** 2 / trials;
  const centre = (share + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4) / (1 + weight);
  return { value: share, low: share === 0 ? 0 : centre - margin, high: share === 1 ? 1 : centre + margin };
}
