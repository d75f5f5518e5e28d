import type { FuzzResult } from "../../fuzz/records.js";
import type { JobViews } from "../job-views.js";
import { sharedLines } from "../progress.js";
import { foldOf, type RunView, type SharedEvent } from "../run-view.js";

export const FUZZ_VIEWS: JobViews<FuzzResult, RunView<FuzzResult>, SharedEvent> = {
  ...foldOf<RunView<FuzzResult>, SharedEvent>(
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
