import { existsSync } from "node:fs";
import { join } from "node:path";
import { FILES } from "../game/archive.js";
import { JOB_NAMES, type JobName } from "../game/events.js";
import { followEvents } from "../game/read-archive.js";
import { UserError } from "../support/errors.js";
import type { Standing } from "./report/common/top.js";
import type { AnyEvent, AnyResult, Fold, RunView, StartEvent } from "./run-view.js";
import type { Board } from "./ui/board.js";

/** How the runs of one job are shown. */
export type JobViews<Result = AnyResult, View = RunView<Result>, Event = AnyEvent> = Fold<View, Event> & {
  /** For a log, or a terminal that cannot be redrawn. `view` has the event folded in. */
  progressLines(event: Event, view: View): string[];
  summaryLines(result: Result, run: Finished<View>): string[];
  toJson(result: Result, run: Finished<View>): object;
  /** The main figures in one line. */
  resultLine(result: Result): string;
  /** Names the exit code. */
  exitOf(result: Result): "done" | "findings" | "unfinished";
  /** These two load their code when they are called. */
  board(): Promise<Board<View>>;
  report(folder: string, view: View): Promise<Reported>;
};

/** `report` is the file's path, if one was just written. */
export type Finished<View> = { folder: string; view: View; report?: string };

export type Reported = {
  /** Why the figures are not final, unless they are. */
  standing?: Standing;
  toHtml(): string;
  toMarkdown(): string[];
};

const LOADERS: Record<JobName, () => Promise<JobViews>> = {
  harden: async () => (await import("./harden/views.js")).HARDEN_VIEWS,
  fuzz: async () => (await import("./fuzz/views.js")).FUZZ_VIEWS,
  audit: async () => (await import("./audit/views.js")).AUDIT_VIEWS,
};

export function viewsOf(job: JobName): Promise<JobViews> {
  return LOADERS[job]();
}

export type Followed = {
  views: JobViews;
  /** Folds in the events that are new, and tells `onEvent` each. */
  read(onEvent?: (event: AnyEvent, view: RunView) => void): RunView;
};

/** Opens the run in a folder, whichever job it is of and whether or not it has ended. */
export async function followRun(folder: string): Promise<Followed> {
  const next = followEvents<AnyEvent>(folder);
  const unread = next();
  const first = unread[0] as StartEvent | undefined;
  const job = first?.job ?? (await plannedJob(folder));
  if (!JOB_NAMES.includes(job)) {
    const hint = "Give a folder that `mama harden`, `fuzz` or `audit` wrote.";
    throw new UserError("bad-archive", `"${folder}" holds a run of no job that this version knows.`, { hint });
  }
  const views = await viewsOf(job);
  let view = views.emptyView();
  return {
    views,
    read(onEvent) {
      for (const event of [...unread.splice(0), ...next()]) {
        view = views.advance(view, event);
        onEvent?.(event, view);
      }
      return view;
    },
  };
}

/** For a run that has no event yet. */
async function plannedJob(folder: string): Promise<JobName> {
  if (!existsSync(join(folder, FILES.run))) return "harden";
  return (await import("../game/run-file.js")).readRunFile(folder).job;
}
