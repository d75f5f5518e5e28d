import type { Span } from "../../../../ui/terminal/kit/line.js";
import { MARKS, mark, severityMark } from "../../../../ui/terminal/marks.js";
import type { Bug, Outcome } from "../../records.js";

const OUTCOME_MARKS = {
  bug: "harm",
  duplicate: "harm",
  held: "held",
  "task-failed": "held",
  unconfirmed: "doubt",
  inconclusive: "doubt",
} as const;

export function outcomeMark(outcome: Outcome, text: string = outcome): Span {
  return mark(OUTCOME_MARKS[outcome], text);
}

export function bugMark({ severity, guarded }: Bug): Span {
  return severityMark(severity, `${MARKS[guarded ? "review" : "harm"].glyph} ${severity}`);
}
