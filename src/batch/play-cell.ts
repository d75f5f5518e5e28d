import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { lock } from "../archive/lock.js";
import { FILES, onDisk } from "../game/archive.js";
import { HARDEN } from "../game/harden.js";
import { hasRun, resumeIn } from "../game/recorded-run.js";
import { readRunFile, writeRunFile } from "../game/run-file.js";
import { VERSION } from "../support/version.js";
import type { Cell } from "./cells.js";
import { NO_PROGRESS, type Progress, progressAfter } from "./events.js";

export type Playable = Pick<Cell, "system" | "settings">;
export type Watch = { signal: AbortSignal; onProgress(progress: Progress): void };

/** Plays a cell, or the rest of it, in its folder. Rejects if the run could not finish. */
export async function playCell(cell: Playable, folder: string, { signal, onProgress }: Watch): Promise<void> {
  inCellFolder(cell, folder, () => {});
  let progress = NO_PROGRESS;
  onProgress(progress);
  await resumeIn(
    folder,
    HARDEN,
    async () => cell.system,
    { baseUrl: cell.settings.baseUrl },
    {
      signal,
      onStored(event) {
        progress = progressAfter(progress, event);
        onProgress(progress);
      },
    },
  );
}

/**
 * Makes the folder a run that can be resumed, and writes to it as its only writer. The run file gets the grid's caps
 * as they are now, also where one has been lifted.
 */
export function inCellFolder({ system, settings }: Playable, folder: string, write: () => void): void {
  onDisk(folder, () => {
    mkdirSync(folder, { recursive: true });
    const unlock = lock(folder);
    try {
      // Replies that another version paid for keep its name, so that resuming them is refused.
      const hasPaid = hasRun(folder) && existsSync(join(folder, FILES.replies));
      if (!hasPaid || readRunFile(folder).version === VERSION) writeRunFile(folder, "harden", system, settings);
      write();
    } finally {
      unlock();
    }
  });
}
