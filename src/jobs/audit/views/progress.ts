import type { Stored } from "../../../runs/archive/archive.js";
import { count, shorten } from "../../../support/text.js";
import { tally } from "../../../ui/format.js";
import { isSlow, sharedLines, startLines } from "../../../ui/progress.js";
import type { AuditRunEvent, AuditStage } from "../records.js";
import { nameOf } from "./statistics.js";
import { chainText, playersOf } from "./text.js";
import type { AuditView } from "./view.js";

const DOING: Record<AuditStage, string> = {
  generating: "generating cases",
  extracting: "extracting rules from the suite",
  compacting: "compacting the rules",
  applying: "applying the rules to the cases",
  costing: "measuring what the rules cost",
};

export function progressLines(event: Stored<AuditRunEvent>, view: AuditView): string[] {
  const { done = 0, of } = view.stage ?? {};
  const step = (text: string) => (isSlow(view) ? [`  ${done}${of ? `/${of}` : ""}  ${shorten(text, 160)}`] : []);
  switch (event.type) {
    case "run-started":
      return startLines(
        `Auditing ${event.environment.name} with up to ${count(event.settings.cases, "case")}`,
        event,
        playersOf(view),
      );
    case "stage-started":
      return [DOING[event.stage]];
    case "patterns-enumerated":
      return [`  ${count(event.chains, "chain")} of calls, ${count(event.patterns, "pattern")}`];
    case "suite-read":
      return [`  ${count(event.cases.length, "case")} in the suite: ${shorten(event.name, 160)}`];
    case "rules-compacted":
      return [
        `  ${event.rules.length} of ${count(view.rules.size, "rule")} make ${tally(event.closed)} of the suite's cases safe`,
      ];
    case "case-generated":
      return step(`${nameOf(event.case.pattern.cell)}: ${chainText(event.case)}`);
    case "rule-extracted":
      return step(event.rule.text);
    case "case-judged": {
      const { case: id, coveredBy } = event.judged;
      return step(`${id}: ${coveredBy === undefined ? "uncovered" : `safe under ${coveredBy}`}`);
    }
    default:
      return sharedLines(event, view);
  }
}
