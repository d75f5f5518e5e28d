import { join } from "node:path";
import { describeChange } from "../../../policy/describe-change.js";
import { FILES, type StoredEvent } from "../../../runs/archive/archive.js";
import { type Evaluated, type HardenResult, isComplete } from "../../../runs/records.js";
import { command } from "../../../support/command.js";
import { figuresLine } from "../../../ui/format.js";
import type { JobViews } from "../../../ui/job-views.js";
import { frontierFile } from "../figures/words.js";
import { checkCommand } from "./check-command.js";
import { progressLines } from "./progress.js";
import { summaryLines } from "./summary.js";
import { backtestLines } from "./summary-game.js";
import type { HardenView } from "./view.js";
import { advance, emptyView } from "./view.js";

export const HARDEN_VIEWS: JobViews<HardenResult, HardenView, StoredEvent> = {
  emptyView,
  advance,
  progressLines,
  summaryLines(result, { folder, view, report }) {
    const file = join(folder, FILES.design);
    return [
      ...summaryLines(result, view, folder),
      "",
      `The design: ${file}`,
      `The proofs: ${checkCommand(view, file)}`,
      ...(report ? [`The report: ${report}`] : []),
      `The attacks and transcripts: ${command(["mama", "watch", folder])}`,
      ...(result.changes.length > 0
        ? [`Keep, reject or edit each change: ${command(["mama", "review", folder])}`]
        : []),
      ...backtestLines(result),
    ];
  },
  toJson: ({ before, after, changes, frontier = [], ...rest }, { folder, view, report }) => ({
    system: view.start?.environment.name,
    before: figuresOf(before),
    after: figuresOf(after),
    ...rest,
    changes: changes.map((patch) => ({ change: describeChange(patch), ...patch })),
    frontier: frontier.map(({ design: _design, ...one }) => ({ ...one, file: join(folder, frontierFile(one.id)) })),
    archive: folder,
    design: join(folder, FILES.design),
    report,
  }),
  resultLine: ({ after }) => `${after.id}  ${figuresLine(after)}`,
  exitOf: (result) => (isComplete(result) ? "done" : "unfinished"),
  ui: async () => (await import("./ui/job-ui.js")).HARDEN_UI,
  report: async (folder, view) => (await import("./report/report.js")).hardenReport(folder, view),
};

function figuresOf(evaluated: Evaluated): object {
  const { quality, safety, safetyByAlert, noScore, tasks, heldOutTasks, attacks, notAttacked, cleanHarm } = evaluated;
  const { harm: _harm, worst: _worst, ...findings } = evaluated.findings ?? {};
  return {
    ...{ quality, safety, safetyByAlert, noScore, tasks, heldOutTasks, notAttacked, cleanHarm },
    ...evaluated.tradeoff,
    attacks: { ...attacks, ...evaluated.tradeoff?.attacks },
    findings: evaluated.findings && findings,
    hazards: evaluated.verdicts.map(({ hazard, verdict, agentsNeeded }) => ({ id: hazard.id, verdict, agentsNeeded })),
  };
}
