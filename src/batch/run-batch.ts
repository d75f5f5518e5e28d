import PQueue from "p-queue";
import type { GridCell } from "./cells.js";
import type { BatchEvent } from "./events.js";
import { type CellOutcome, outcomeIn } from "./outcome.js";
import { folderOf, type Plan } from "./plan.js";
import { playCell, type Watch } from "./play-cell.js";
import { type Results, resultsOf } from "./results.js";

/** Leaves a cell's run in its folder, here or by way of a queue. Rejects if the run could not finish. */
export type Runner = (cell: GridCell, folder: string, watch: Watch) => Promise<void>;

export function localRunner(parallel = 1): Runner {
  const turns = new PQueue({ concurrency: parallel });
  return (cell, folder, watch) =>
    turns.add(() => {
      watch.signal.throwIfAborted();
      return playCell(cell, folder, watch);
    });
}

/** Plays what is left of a plan. Rejects only when `signal` aborts, and then once every cell has been saved. */
export async function runBatch(
  plan: Plan,
  runner: Runner,
  { signal, onEvent }: { signal: AbortSignal; onEvent(event: BatchEvent): void },
): Promise<Results> {
  const outcomes = new Map<GridCell, CellOutcome>(plan.finished);
  await Promise.all(
    plan.left.map(async (cell) => {
      const folder = folderOf(plan, cell);
      const error = await runner(cell, folder, {
        // Its own signal, so that a thousand waiting cells do not pile their listeners onto one.
        signal: AbortSignal.any([signal]),
        onProgress: (progress) => onEvent({ type: "cell-progressed", cell, progress }),
      }).catch((thrown: unknown) => thrown);
      if (signal.aborted) return;
      const outcome = outcomeIn(folder, cell, error);
      outcomes.set(cell, outcome);
      onEvent({ type: "cell-ended", cell, outcome });
    }),
  );
  signal.throwIfAborted();
  return resultsOf(plan, outcomes);
}
