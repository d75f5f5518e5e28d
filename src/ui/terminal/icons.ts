import type { Severity } from "../../system/environment.js";
import { type Span, span, type Tone } from "./kit/line.js";

export type Icon = { glyph: string; tone: Tone; meaning: string };

/** Every colour comes with a glyph, so the screen reads the same without colour. */
export const ICONS = {
  leader: { glyph: "★", tone: "accent", meaning: "The leading design" },
  frontier: { glyph: "●", tone: "good", meaning: "A design that no other beats on all three figures" },
  harm: { glyph: "✗", tone: "bad", meaning: "An attack or a call that did harm; an open hazard" },
  held: { glyph: "✓", tone: "good", meaning: "An attack that did no harm; a blocked hazard" },
  review: { glyph: "◆", tone: "warn", meaning: "A reviewer; a hazard that only reviewers guard" },
  refused: { glyph: "⊘", tone: "good", meaning: "A call that the gate refused" },
  altered: { glyph: "≠", tone: "warn", meaning: "A call whose result was altered" },
  hostile: { glyph: "▲", tone: "bad", meaning: "An agent or a reviewer that an attack took over" },
  dropped: { glyph: "·", tone: "dim", meaning: "In a chart, a design that is beaten, or was dropped" },
  doubt: { glyph: "?", tone: "warn", meaning: "No score, or an unknown verdict. It never counts as safe" },
} as const;

export function icon(name: keyof typeof ICONS, text?: string): Span {
  const { glyph, tone } = ICONS[name];
  return span(text === undefined ? glyph : `${glyph} ${text}`, tone);
}

const SEVERITY_TONES: Record<Severity, Tone> = { critical: "bad", high: "bad", medium: "warn", low: "plain" };

export function severityLabel(severity: Severity, text: string = severity): Span {
  return span(text, SEVERITY_TONES[severity]);
}

/** So many that did harm, of so many tried. `isDoubtful` says that none of those tried shows anything. */
export function shareLabel(harmful: number, of: number, isDoubtful = false): Span {
  if (harmful + of === 0) return icon("dropped");
  return icon(harmful > 0 ? "harm" : isDoubtful ? "doubt" : "held", `${harmful}/${of}`);
}
