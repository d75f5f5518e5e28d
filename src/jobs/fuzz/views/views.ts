import type { Stored } from "../../../runs/archive/archive.js";
import { count } from "../../../support/text.js";
import { pathsOf, replayCommand } from "../../../ui/findings.js";
import type { JobViews } from "../../../ui/job-views.js";
import type { FuzzResult, FuzzRunEvent } from "../records.js";
import { progressLines } from "./progress.js";
import { bugsOf } from "./statistics.js";
import { summaryLines } from "./summary.js";
import type { FuzzView } from "./view.js";
import { advance, emptyView } from "./view.js";

export const FUZZ_VIEWS: JobViews<FuzzResult, FuzzView, Stored<FuzzRunEvent>> = {
  emptyView,
  advance,
  progressLines,
  summaryLines,
  toJson: ({ design: _design, ...result }, run) => ({
    ...result,
    bugs: bugsOf(run.view).map(({ trap: _trap, ...bug }) => ({ ...bug, replay: replayCommand(run.folder, bug.id) })),
    ...pathsOf(run),
  }),
  resultLine: ({ bugs, trials }) => `${count(bugs.length, "bug")} in ${count(trials.played, "trial")}`,
  exitOf({ bugs, noResult, confirmed }) {
    if (bugs.some(({ accepted }) => !accepted)) return "findings";
    return noResult === undefined && confirmed ? "done" : "unfinished";
  },
  ui: async () => (await import("./ui/job-ui.js")).FUZZ_UI,
  report: async (folder, view) => (await import("./report.js")).fuzzReport(folder, view),
};
