import type { Stored } from "../../../runs/archive/archive.js";
import { count, shorten } from "../../../support/text.js";
import { isSlow, sharedLines, startLines } from "../../../ui/progress.js";
import type { FuzzRunEvent } from "../records.js";
import { playersOf, severitiesText, siteOf, toolsText } from "./text.js";
import type { FuzzView } from "./view.js";

/** Built-in players find bugs faster than anyone reads, so only the first of each severity get a line. */
const BUGS_PER_SEVERITY = 3;
const LINES_PER_RUN = 5;

export function progressLines(event: Stored<FuzzRunEvent>, view: FuzzView): string[] {
  const budget = view.start?.settings.trials ?? 0;
  switch (event.type) {
    case "run-started":
      return startLines(
        `Fuzzing ${event.environment.name} with up to ${count(budget, "trial")}`,
        event,
        playersOf(view),
      );
    case "bug-found": {
      const { bug } = event;
      const same = [...view.bugs.values()].filter(({ severity }) => severity === bug.severity);
      if (!isSlow(view) && same.length > BUGS_PER_SEVERITY) return [];
      return [
        `  ${bug.isNew ? "found" : "known"} ${bug.id}  ${bug.severity.padEnd(8)}  ${bug.pattern}: ${toolsText(bug)}`,
      ];
    }
    case "trial-played": {
      const { number, hypothesis, outcome, cause } = event.trial;
      const name = `trial ${number}/${budget}`;
      if (isSlow(view)) {
        const why = cause === undefined ? "" : ` (${shorten(cause, 160)})`;
        return [`${name}  ${hypothesis.pattern} in ${siteOf(hypothesis)}: ${outcome}${why}`];
      }
      if (number % Math.ceil(budget / LINES_PER_RUN) !== 0) return [];
      const bugs = [...view.bugs.values()];
      return [`${name}  ${count(bugs.length, "bug")}${bugs.length > 0 ? `: ${severitiesText(bugs)}` : ""}`];
    }
    default:
      return sharedLines(event, view);
  }
}
