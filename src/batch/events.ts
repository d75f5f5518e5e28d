import { z } from "zod";
import { BatchStep } from "../batch-kit/grid-job.js";
import type { GridCell } from "./cells.js";
import type { CellOutcome } from "./outcome.js";

/** How far a cell has come. It holds no figure, since only a finished cell has one that can be trusted. */
export const BatchProgress = z.object({
  step: BatchStep,
  episodes: z.int().min(0),
  calls: z.int().min(0),
  worker: z.string().max(200).optional(),
});
export type BatchProgress = z.infer<typeof BatchProgress>;

export const NO_PROGRESS: BatchProgress = { step: { stage: "starting" }, episodes: 0, calls: 0 };

export type BatchEvent =
  | { type: "cell-progressed"; cell: GridCell; progress: BatchProgress }
  | { type: "cell-ended"; cell: GridCell; outcome: CellOutcome }
  | { type: "notice"; text: string };
