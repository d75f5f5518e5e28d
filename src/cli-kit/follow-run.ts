import { existsSync } from "node:fs";
import { join } from "node:path";
import { FILES } from "../runs/archive/archive.js";
import { followEvents } from "../runs/archive/read-archive.js";
import type { JobViews } from "../ui/job-views.js";
import type { AnyEvent, RunView, StartEvent } from "../ui/run-view.js";

export type Followed = {
  views: JobViews;
  /** Folds in the events that are new, and tells `onEvent` each. */
  read(onEvent?: (event: AnyEvent, view: RunView) => void): RunView;
};

/** Opens the run in a folder, whichever job it is of and whether or not it has ended. */
export async function followRun(folder: string, viewsOf: (job: string) => Promise<JobViews>): Promise<Followed> {
  const next = followEvents<AnyEvent>(folder);
  const unread = next();
  const first = unread[0] as StartEvent | undefined;
  const job = first?.job ?? (await plannedJob(folder));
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
async function plannedJob(folder: string): Promise<string> {
  if (!existsSync(join(folder, FILES.run))) return "harden";
  return (await import("../runs/archive/run-file.js")).readRunFile(folder).job;
}
