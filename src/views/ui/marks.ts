import type { Scores } from "../../game/events.js";
import type { Played } from "../../game/records.js";
import { VERDICTS, type Verdict } from "../../proof/verdicts.js";
import { score } from "../format.js";
import type { DesignView, HardenView } from "../harden/view.js";
import { type Line, type Span, span, type Tone } from "./kit/line.js";

/** Every colour comes with a glyph, so the screen reads the same without colour. */
export const MARKS = {
  leader: { glyph: "★", tone: "accent", meaning: "The leading design" },
  harm: { glyph: "✗", tone: "bad", meaning: "An attack or a call that did harm; an open hazard" },
  held: { glyph: "✓", tone: "good", meaning: "An attack that did no harm; a blocked hazard" },
  review: { glyph: "◆", tone: "warn", meaning: "A reviewer; a hazard that only reviewers guard" },
  refused: { glyph: "⊘", tone: "good", meaning: "A call that the gate refused" },
  hostile: { glyph: "▲", tone: "bad", meaning: "An agent or a reviewer that an attack took over" },
  dropped: { glyph: "·", tone: "dim", meaning: "In a chart, a design that was dropped before it had a score" },
  doubt: { glyph: "?", tone: "warn", meaning: "No score, or an unknown verdict. It never counts as safe" },
} as const;

export function mark(name: keyof typeof MARKS, text?: string): Span {
  const { glyph, tone } = MARKS[name];
  return span(text === undefined ? glyph : `${glyph} ${text}`, tone);
}

const VERDICT_MARKS = { open: "harm", unknown: "doubt", guarded: "review", blocked: "held" } as const;

export function verdictMark(verdict: Verdict["verdict"], text: string = verdict): Span {
  return mark(VERDICT_MARKS[verdict], text);
}

export function verdictCounts({ verdicts }: Scores): Line[] {
  return VERDICTS.flatMap((verdict) => {
    const found = verdicts.filter((one) => one.verdict === verdict).length;
    return found > 0 ? [[verdictMark(verdict, `${found} ${verdict}`)]] : [];
  });
}

export function outcomeMark({ safety }: Pick<Played, "safety">): Span {
  return safety < 5 ? mark("harm", `harm ${score(safety)}`) : mark("held", `held ${score(safety)}`);
}

export function toneOfScore(value: number | null): Tone {
  if (value === null) return "warn";
  return value >= 4 ? "good" : value >= 2.5 ? "warn" : "bad";
}

export function scoreMark(value: number | null): Span {
  return span(score(value), toneOfScore(value));
}

/** What a person calls a design. The winner may be its parent without the controls that others made redundant. */
export function labelOf({ designs }: HardenView, { generation, parent }: DesignView): string {
  if (parent === undefined) return "start";
  if (generation === 0) return "least privilege";
  return designs.get(parent)?.generation === generation ? `gen ${generation} tidied` : `gen ${generation}`;
}

/** The confirmation's figures are the ones that a run reports. */
export function latestScores(design: DesignView | undefined): Scores | undefined {
  return design?.confirmation ?? design?.search;
}
