import type { AuditResult } from "../../audit/records.js";
import type { JobViews } from "../job-views.js";
import { sharedLines } from "../progress.js";
import { foldOf, type RunView, type SharedEvent } from "../run-view.js";

export const AUDIT_VIEWS: JobViews<AuditResult, RunView<AuditResult>, SharedEvent> = {
  ...foldOf<RunView<AuditResult>, SharedEvent>(
    () => ({}),
    () => {},
  ),
  progressLines: sharedLines,
  summaryLines: ({ caveats }) => caveats,
  toJson: (result) => result,
  resultLine: ({ system }) => system,
  exitOf: ({ confirmed }) => (confirmed ? "done" : "unfinished"),
  board: () => Promise.reject(new Error("Use --plain.")),
  report: () => Promise.reject(new Error("This job has no report.")),
};
