import { join } from "node:path";
import { FILES, type StoredEvent } from "../game/archive.js";
import type { Evaluated, Result } from "../game/records.js";
import { describeChange } from "../system/patch.js";
import { command } from "../views/format.js";
import { progressLines } from "../views/progress.js";
import { advance, emptyView } from "../views/run-view.js";
import { summaryLines } from "../views/summary.js";
import { interruptibly } from "./interrupt.js";
import { EXIT, type Io, print, printJson } from "./io.js";

export type DisplayFlags = { json?: boolean; plain?: boolean };

/** What a display gives to a run that is recorded in a folder. */
export type Hooks = { onStored(event: StoredEvent): void; signal: AbortSignal; whenResumed?: () => Promise<void> };

/** Shows a run while it plays and its result when it ends, and resolves to the exit code. */
export async function showRun(
  folder: string,
  { json }: DisplayFlags,
  io: Io,
  play: (hooks: Hooks) => Promise<Result>,
): Promise<number> {
  let view = emptyView();
  const toLines = progressLines();
  const onStored = (event: StoredEvent) => {
    view = advance(view, event);
    print(io.stderr, toLines(event));
  };
  const result = await interruptibly(`Go on with: ${command(["mama", "resume", folder])}`, (signal) =>
    play({ onStored, signal }),
  );

  const file = join(folder, FILES.design);
  if (json) printJson(io.stdout, toJson(result, folder, file));
  else {
    const { source, settings } = view.start ?? {};
    const epsilon = settings && settings.epsilon > 1 ? ["--epsilon", String(settings.epsilon)] : [];
    const next = command(["mama", "check", source?.system, "--design", file, ...epsilon]);
    print(io.stdout, ["", ...summaryLines(result), "", `The design: ${file}`, `Its proofs: ${next}`]);
  }
  const isScored = [result.before, result.after].every(({ quality, safety }) => quality !== null && safety !== null);
  return isScored && result.confirmed ? EXIT.done : EXIT.unfinished;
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
