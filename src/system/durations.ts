import { z } from "zod";
import { memoize } from "../support/collections.js";

const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const FORM = String.raw`[1-9]\d{0,4}[smhdw]`;
const EXAMPLES = "a duration such as 30m, 24h or 7d";

export const Duration = z.string().regex(new RegExp(`^${FORM}$`), `Give ${EXAMPLES}`);

/** When a count starts again. */
export const Period = z.string().regex(new RegExp(`^(episode|turn|${FORM})$`), `Give episode, turn, or ${EXAMPLES}`);

/** Undefined for a period that is no duration. */
export const millisecondsIn = memoize((period: string | undefined): number | undefined => {
  const [, amount, unit] = /^(\d+)([smhdw])$/.exec(period ?? "") ?? [];
  return unit ? Number(amount) * UNITS[unit as keyof typeof UNITS] : undefined;
});

/** In the largest unit up to hours that divides it. */
export function durationOf(ms: number): string {
  const unit = (["h", "m"] as const).find((one) => ms % UNITS[one] === 0) ?? "s";
  return `${ms / UNITS[unit]}${unit}`;
}
