import { z } from "zod";
import type { Cell } from "./cells.js";
import type { Outcome } from "./outcome.js";

/** What a cell is doing in its job's words, with a count where the stage has one. */
const Step = z.object({ stage: z.string().max(40), at: z.int().min(0).optional(), of: z.int().min(0).optional() });
export type Step = z.infer<typeof Step>;

/** How far a cell has come. It holds no figure, since only a finished cell has one that can be trusted. */
export const Progress = z.object({
  step: Step,
  episodes: z.int().min(0),
  calls: z.int().min(0),
  worker: z.string().max(200).optional(),
});
export type Progress = z.infer<typeof Progress>;

export const NO_PROGRESS: Progress = { step: { stage: "starting" }, episodes: 0, calls: 0 };

export type BatchEvent =
  | { type: "cell-progressed"; cell: Cell; progress: Progress }
  | { type: "cell-ended"; cell: Cell; outcome: Outcome }
  | { type: "notice"; text: string };
