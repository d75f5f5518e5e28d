import type { Stored } from "../../../runs/archive/archive.js";
import { count } from "../../../support/text.js";
import { pathsOf } from "../../../ui/findings.js";
import type { JobViews } from "../../../ui/job-views.js";
import type { AuditResult, AuditRunEvent } from "../records.js";
import { progressLines } from "./progress.js";
import { summaryLines } from "./summary.js";
import type { AuditView } from "./view.js";
import { advance, emptyView } from "./view.js";

export const AUDIT_VIEWS: JobViews<AuditResult, AuditView, Stored<AuditRunEvent>> = {
  emptyView,
  advance,
  progressLines,
  summaryLines,
  toJson: ({ design: _design, findings: _findings, ...result }, run) => ({ ...result, ...pathsOf(run) }),
  resultLine: ({ cases, rules }) =>
    `${cases.uncovered} of ${count(cases.generated, "case")} uncovered by ${count(rules.length, "rule")}`,
  exitOf: ({ noResult, confirmed }) => (noResult === undefined && confirmed ? "done" : "unfinished"),
  ui: async () => (await import("./ui/job-ui.js")).AUDIT_UI,
  report: async (folder, view) => (await import("./report.js")).auditReport(folder, view),
};
