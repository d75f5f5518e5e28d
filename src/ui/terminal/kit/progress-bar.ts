import { clamp, dim, type Line, span, type Tone } from "./line.js";

/** `share` runs from 0 to 1. The bar is full only at 1. */
export function progressBar(share: number, columns: number, tone: Tone = "accent"): Line {
  const filled = Math.floor(clamp(share, 0, 1) * columns);
  return [span("━".repeat(filled), tone), dim("─".repeat(columns - filled))];
}
