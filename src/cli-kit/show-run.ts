import { command } from "../support/command.js";
import type { FinishedRun, JobViews } from "../ui/job-views.js";
import type { AnyEvent, AnyResult, RunView } from "../ui/run-view.js";
import { interruptibly } from "./interrupt.js";
import { EXIT, type Io, print, printJson } from "./io.js";
import { reportAfterRun } from "./report-after-run.js";
import { openDisplay } from "./run-display.js";
import type { DisplayFlags } from "./terminal.js";

export type { DisplayFlags };

/** What a display gives to a run that is recorded in a folder. */
export type Hooks = { onStored(event: AnyEvent): void; signal: AbortSignal; whenResumed?: () => Promise<void> };

/** Shows a run of any job while it plays and its result when it ends, and resolves to the exit code. */
export async function showRun(
  views: JobViews,
  folder: string,
  flags: DisplayFlags,
  io: Io,
  play: (hooks: Hooks) => Promise<AnyResult>,
): Promise<number> {
  let view = views.emptyView();
  const hint = `Go on with: ${command(["mama", "resume", folder])}`;
  return interruptibly(hint, async (signal, interrupt) => {
    const display = await openDisplay(views, folder, flags, io, interrupt);
    const onStored = (event: AnyEvent) => {
      view = views.advance(view, event);
      display.show(event, view);
    };
    try {
      const result = await play({ onStored, signal, whenResumed: display.whenResumed });
      // The user may stay in the UI for hours, so the report comes first, and any complaint about it afterwards.
      const held: string[] = [];
      const report = await reportAfterRun(views, folder, {
        stdout: io.stdout,
        stderr: { write: (text) => held.push(text) },
      });
      await display.finish();
      for (const text of held) io.stderr.write(text);
      return showResult(views, result, { folder, view, report }, flags, io);
    } finally {
      display.close();
    }
  });
}

/** Prints what a run found, and gives the exit code. */
export function showResult(
  views: JobViews,
  result: AnyResult,
  run: FinishedRun<RunView>,
  { json }: DisplayFlags,
  io: Io,
): number {
  if (json) printJson(io.stdout, views.toJson(result, run));
  else print(io.stdout, ["", ...views.summaryLines(result, run)]);
  return EXIT[views.exitOf(result)];
}
