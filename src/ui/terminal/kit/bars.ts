import { type Line, pad, type Span, span, widthOf } from "./line.js";

/** A row for each count: its label, the count, and a bar in the label's tone. A count above 0 always shows. */
export function barLines(bars: readonly { label: Span; size: number }[], columns: number): Line[] {
  const most = Math.max(1, ...bars.map(({ size }) => size));
  const labels = Math.max(...bars.map(({ label }) => widthOf([label])));
  const digits = String(most).length;
  const room = Math.max(1, columns - labels - digits - 3);
  return bars.map(({ label, size }) => [
    ...pad([size > 0 ? label : span(label.text, "dim")], labels + 2),
    span(`${String(size).padStart(digits)} `, size > 0 ? "plain" : "dim"),
    span("▆".repeat(Math.ceil((room * size) / most)), label.tone),
  ]);
}
