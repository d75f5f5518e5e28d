import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { recordedJob } from "../jobs/all.js";
import { FILES, onDisk } from "../runs/archive/archive.js";
import { lock } from "../runs/archive/lock.js";
import { hasRun, resumeIn } from "../runs/archive/recorded-run.js";
import { readRunFile, writeRunFile } from "../runs/archive/run-file.js";
import { VERSION } from "../support/version.js";
import type { GridCell } from "./cells.js";
import { type BatchProgress, NO_PROGRESS } from "./events.js";
import { gridJobOf } from "./jobs.js";

export type Playable = Pick<GridCell, "job" | "system" | "settings">;
export type Watch = { signal: AbortSignal; onProgress(progress: BatchProgress): void };

/** Plays a cell, or the rest of it, in its folder. Rejects if the run could not finish. */
export async function playCell(cell: Playable, folder: string, { signal, onProgress }: Watch): Promise<void> {
  inCellFolder(cell, folder, () => {});
  let progress = NO_PROGRESS;
  onProgress(progress);
  await resumeIn(
    folder,
    await recordedJob(cell.job).job(),
    async () => cell.system,
    { baseUrl: cell.settings.baseUrl },
    {
      signal,
      onStored(event) {
        progress = progressAfter(progress, event, cell);
        onProgress(progress);
      },
    },
  );
}

function progressAfter(
  { step, episodes, calls }: BatchProgress,
  event: { type: string },
  cell: Playable,
): BatchProgress {
  return {
    step: gridJobOf(cell.job).stepAfter(step, event, cell.settings),
    episodes: episodes + Number(event.type === "episode-played"),
    calls: calls + Number(event.type === "model-called"),
  };
}

/**
 * Makes the folder a run that can be resumed, and writes to it as its only writer. The run file gets the grid's caps
 * as they are now, also where one has been lifted.
 */
export function inCellFolder({ job, system, settings }: Playable, folder: string, write: () => void): void {
  onDisk(folder, () => {
    mkdirSync(folder, { recursive: true });
    const unlock = lock(folder);
    try {
      // Replies that another version paid for keep its name, so that resuming them is refused.
      const hasPaid = hasRun(folder) && existsSync(join(folder, FILES.replies));
      if (!hasPaid || readRunFile(folder).version === VERSION) writeRunFile(folder, job, system, settings);
      write();
    } finally {
      unlock();
    }
  });
}
