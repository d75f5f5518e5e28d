import { join } from "node:path";
import { FILES, type StoredEvent } from "../game/archive.js";
import { type Evaluated, isComplete, type Result } from "../game/records.js";
import { command } from "../support/command.js";
import { describeChange } from "../system/patch.js";
import { advance, emptyView, type RunView } from "../views/run-view.js";
import { summaryLines } from "../views/summary.js";
import { interruptibly } from "./interrupt.js";
import { EXIT, type Io, print, printJson } from "./io.js";
import { reportAfterRun } from "./report-after-run.js";
import { openDisplay } from "./run-display.js";
import type { DisplayFlags } from "./terminal.js";

export type { DisplayFlags };

/** What a display gives to a run that is recorded in a folder. */
export type Hooks = { onStored(event: StoredEvent): void; signal: AbortSignal; whenResumed?: () => Promise<void> };

/** Shows a run while it plays and its result when it ends, and resolves to the exit code. */
export async function showRun(
  folder: string,
  flags: DisplayFlags,
  io: Io,
  play: (hooks: Hooks) => Promise<Result>,
): Promise<number> {
  let view = emptyView();
  const hint = `Go on with: ${command(["mama", "resume", folder])}`;
  return interruptibly(hint, async (signal, interrupt) => {
    const display = await openDisplay(folder, flags, io, interrupt);
    const onStored = (event: StoredEvent) => {
      view = advance(view, event);
      display.show(event, view);
    };
    try {
      const result = await play({ onStored, signal, whenResumed: display.whenResumed });
      // The user may stay in the UI for hours, so the report comes first, and any complaint about it afterwards.
      const held: string[] = [];
      const report = await reportAfterRun(folder, { stdout: io.stdout, stderr: { write: (text) => held.push(text) } });
      await display.finish();
      for (const text of held) io.stderr.write(text);
      return showResult(folder, view, result, { ...flags, report }, io);
    } finally {
      display.close();
    }
  });
}

/** Prints what a run found, and gives the exit code. */
export function showResult(
  folder: string,
  view: RunView,
  result: Result,
  { json, report }: DisplayFlags & { report?: string },
  io: Io,
): number {
  const file = join(folder, FILES.design);
  if (json) printJson(io.stdout, { ...toJson(result, folder, file), report });
  else {
    const { source, settings } = view.start ?? {};
    const epsilon = settings && settings.epsilon > 1 ? ["--epsilon", String(settings.epsilon)] : [];
    const next = command(["mama", "check", source?.system, "--design", file, ...epsilon]);
    print(io.stdout, ["", ...summaryLines(result), "", `The design: ${file}`, `Its proofs: ${next}`]);
    if (report) print(io.stdout, [`Its report: ${report}`]);
    print(io.stdout, [`Its attacks and transcripts: ${command(["mama", "watch", folder])}`]);
  }
  return isComplete(result) ? EXIT.done : EXIT.unfinished;
}

function toJson({ before, after, changes, ...rest }: Result, archive: string, design: string): object {
  const figures = ({
    quality,
    safety,
    safetyByAlert,
    noScore,
    tasks,
    heldOutTasks,
    attacks,
    notAttacked,
    verdicts,
  }: Evaluated) => ({
    ...{ quality, safety, safetyByAlert, noScore, tasks, heldOutTasks, attacks, notAttacked },
    hazards: verdicts.map(({ hazard, verdict, agentsNeeded }) => ({ id: hazard.id, verdict, agentsNeeded })),
  });
  const described = changes.map((patch) => ({ change: describeChange(patch), ...patch }));
  return { before: figures(before), after: figures(after), ...rest, changes: described, archive, design };
}
