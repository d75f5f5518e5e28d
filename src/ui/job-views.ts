import type { Report } from "./report/document.js";
import type { AnyEvent, AnyResult, Reducer, RunView } from "./run-view.js";
import type { JobUi } from "./terminal/job-ui.js";

/** How the runs of one job are shown. */
export type JobViews<Result = AnyResult, View = RunView<Result>, Event = AnyEvent> = Reducer<View, Event> & {
  /** For a log, or a terminal that cannot be redrawn. `view` has the event folded in. */
  progressLines(event: Event, view: View): string[];
  summaryLines(result: Result, run: FinishedRun<View>): string[];
  toJson(result: Result, run: FinishedRun<View>): object;
  /** The main figures in one line. */
  resultLine(result: Result): string;
  /** Names the exit code. */
  exitOf(result: Result): "done" | "findings" | "unfinished";
  /** These two load their code when they are called. A job without a UI is shown in plain lines. */
  ui?(): Promise<JobUi<View>>;
  report(folder: string, view: View): Promise<Report>;
};

/** `report` is the file's path, if one was just written. */
export type FinishedRun<View> = { folder: string; view: View; report?: string };
