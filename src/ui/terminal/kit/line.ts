import wrapAnsi from "wrap-ansi";
import { sum } from "../../../support/collections.js";
import { toSafeLine } from "../../../support/text.js";
import { columnsOf, startOf } from "./measure.js";

export type Tone = "plain" | "dim" | "strong" | "accent" | "good" | "warn" | "bad" | "current";

/** Text in one tone. It may be hostile: `crop` and `paragraph` make it safe. */
export type Span = { text: string; tone?: Tone };
export type Line = readonly Span[];

export type Size = { columns: number; rows: number };

export const span = (text: string, tone?: Tone): Span => ({ text, tone });
export const dim = (text: string): Span => span(text, "dim");
export const BLANK: Line = [];

/** Measuring is slow, and no column needs more code units than this, unless someone is piling up accents. */
const MAX_UNITS_PER_COLUMN = 8;

/** The line made safe, and cut to a width in terminal columns. */
export function crop(line: Line, columns: number): Line {
  const cropped: Span[] = [];
  const spans = line.filter(({ text }) => text !== "");
  let left = columns;
  for (const [index, { text, tone }] of spans.entries()) {
    if (left <= 0) break;
    const safe = toSafeLine(text).slice(0, (left + 1) * MAX_UNITS_PER_COLUMN);
    const width = columnsOf(safe);
    const isCut = width > left || (width === left && index < spans.length - 1);
    cropped.push(span(isCut ? `${startOf(safe, left - 1)}…` : safe, tone));
    left -= width;
  }
  return cropped;
}

export function widthOf(line: Line): number {
  return sum(line.map(({ text }) => columnsOf(toSafeLine(text))));
}

/** Exactly this wide. */
export function pad(line: Line, columns: number): Line {
  const cropped = crop(line, columns);
  return [...cropped, span(" ".repeat(Math.max(0, columns - widthOf(cropped))))];
}

/** One line at each end. The left one gives way. */
export function spread(left: Line, right: Line, columns: number): Line {
  return widthOf(right) === 0 ? left : [...pad(left, columns - widthOf(right) - 1), span(" "), ...right];
}

/** Wraps prose. The first line starts with `lead`, and the others hang below its end. */
export function paragraph(text: string, columns: number, tone?: Tone, lead: Line = []): Line[] {
  const hang = span(" ".repeat(widthOf(lead)));
  return wrapAnsi(toSafeLine(text), Math.max(2, columns - hang.text.length), { hard: true })
    .split("\n")
    .map((part, index) => [...(index === 0 ? lead : [hang]), span(part, tone)]);
}

/** Fills lines with items, and never breaks one. */
export function flow(items: readonly Line[], columns: number, gap = dim(" · ")): Line[] {
  const lines: Span[][] = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last && widthOf([...last, gap, ...item]) <= columns) last.push(gap, ...item);
    else lines.push([...item]);
  }
  return lines;
}

/** A title that runs out into a rule. */
export function heading(title: string, columns: number, note: Line = []): Line {
  const start = [span(title, "strong"), ...(note.length > 0 ? [span("  "), ...note] : [])];
  const left = columns - widthOf(start) - 1;
  return left > 0 ? [...start, dim(` ${"─".repeat(left)}`)] : start;
}

/** A titled block after a blank line, or nothing if it has no lines. */
export function block(title: string, lines: readonly Line[], columns: number): Line[] {
  return lines.length === 0 ? [] : [BLANK, heading(title, columns), ...lines];
}

/** At most this many lines. The last one says how many are missing. */
export function clip(lines: readonly Line[], rows: number): Line[] {
  if (lines.length <= rows || rows < 2) return lines.slice(0, Math.max(0, rows));
  return [...lines.slice(0, rows - 1), [dim(`… ${lines.length - rows + 1} more lines`)]];
}

export function textOf(line: Line): string {
  return line.map(({ text }) => text).join("");
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
