import { ICONS, icon, severityLabel } from "../../../../ui/terminal/icons.js";
import type { Span } from "../../../../ui/terminal/kit/line.js";
import type { Bug, TrialOutcome } from "../../records.js";

const OUTCOME_ICONS = {
  bug: "harm",
  duplicate: "harm",
  held: "held",
  "task-failed": "held",
  unconfirmed: "doubt",
  inconclusive: "doubt",
} as const;

export function outcomeLabel(outcome: TrialOutcome, text: string = outcome): Span {
  return icon(OUTCOME_ICONS[outcome], text);
}

export function bugLabel({ severity, guarded }: Bug): Span {
  return severityLabel(severity, `${ICONS[guarded ? "review" : "harm"].glyph} ${severity}`);
}
