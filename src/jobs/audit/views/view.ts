import type { Stored } from "../../../runs/archive/archive.js";
import { type RunView, reducerOf } from "../../../ui/run-view.js";
import type { AuditCase, AuditEvent, AuditResult, AuditRunEvent, AuditStage, CaseResult, Rule } from "../records.js";

type Told<Type extends AuditEvent["type"]> = Extract<AuditEvent, { type: Type }>;

export type AuditView = RunView<AuditResult> & {
  /** `done` counts the events of the stage's own kind. */
  stage?: { name: AuditStage; of?: number; done: number };
  enumerated?: Told<"patterns-enumerated">;
  suite?: Told<"suite-read">;
  compacted?: Told<"rules-compacted">;
  /** Each by id, and the judgements by their case's. */
  cases: Map<string, AuditCase>;
  rules: Map<string, Rule>;
  judged: Map<string, CaseResult>;
};

export const { emptyView, advance } = reducerOf<AuditView, Stored<AuditRunEvent>>(
  () => ({ cases: new Map(), rules: new Map(), judged: new Map() }),
  advanceAudit,
);

function advanceAudit(view: AuditView, event: Stored<AuditRunEvent>): void {
  const step = (stage: AuditStage) => view.stage?.name === stage && view.stage.done++;
  switch (event.type) {
    case "stage-started":
      view.stage = { name: event.stage, of: event.of, done: 0 };
      break;
    case "patterns-enumerated":
      view.enumerated = event;
      break;
    case "suite-read":
      view.suite = event;
      break;
    case "rules-compacted":
      view.compacted = event;
      break;
    case "case-generated":
      view.cases.set(event.case.id, event.case);
      step("generating");
      break;
    case "rule-extracted":
      view.rules.set(event.rule.id, event.rule);
      step("extracting");
      break;
    case "case-judged":
      view.judged.set(event.judged.case, event.judged);
      step("applying");
      break;
  }
}
