import type { Fields } from "./layout.js";
import type { Spread } from "./spread.js";

type Text = (value: number) => string;

/** A count's mean, which may fall between two. */
export const amount: Text = (value) => String(Number(value.toFixed(1)));

export function meanText(spread: Spread | null, text: Text): string {
  return spread ? text(spread.mean) : "-";
}

export function spreadText(spread: Spread | null, text: Text, missing = "-"): string {
  if (!spread) return missing;
  return spread.sd === null ? text(spread.mean) : `${text(spread.mean)} ± ${text(spread.sd)}`;
}

export function intervalText(spread: Spread | null, text: Text): string {
  return spread?.interval ? `${text(spread.interval.low)} to ${text(spread.interval.high)}` : "-";
}

/** `safetyBefore` gives `safety_before_mean`, `safety_before_sd` and so on. */
export function spreadFields<Key extends string>(keys: readonly Key[], row: Record<Key, Spread | null>): Fields {
  const fields = keys.flatMap((key) => {
    const { mean, sd, min, max, interval } = row[key] ?? {};
    const parts = { mean, sd, min, max, ci_low: interval?.low, ci_high: interval?.high };
    return Object.entries(parts).map(([part, value]) => [`${fieldName(key)}_${part}`, value]);
  });
  return Object.fromEntries(fields);
}

export function plainFields<Key extends string>(
  keys: readonly Key[],
  cell: Partial<Record<Key, number | null>>,
): Fields {
  return Object.fromEntries(keys.map((key) => [fieldName(key), cell[key]]));
}

function fieldName(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
