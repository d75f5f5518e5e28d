import { z } from "zod";
import type { StoredEvent } from "../game/archive.js";
import type { Cell } from "./cells.js";
import type { Outcome } from "./outcome.js";

/** How far a cell has come. It holds no score, since only a finished cell has one that can be trusted. */
export const Progress = z.object({
  generation: z.int().min(0),
  episodes: z.int().min(0),
  calls: z.int().min(0),
  isConfirming: z.boolean(),
  worker: z.string().max(200).optional(),
});
export type Progress = z.infer<typeof Progress>;

export const NO_PROGRESS: Progress = { generation: 0, episodes: 0, calls: 0, isConfirming: false };

export type BatchEvent =
  | { type: "cell-progressed"; cell: Cell; progress: Progress }
  | { type: "cell-ended"; cell: Cell; outcome: Outcome }
  | { type: "notice"; text: string };

export function progressAfter(progress: Progress, event: StoredEvent): Progress {
  switch (event.type) {
    case "design-proposed":
      return { ...progress, generation: Math.max(progress.generation, event.candidate.generation) };
    case "proposal-failed":
      return { ...progress, generation: event.generation };
    case "episode-played":
      return { ...progress, episodes: progress.episodes + 1, isConfirming: event.phase === "confirmation" };
    case "model-called":
      return { ...progress, calls: progress.calls + 1 };
    default:
      return progress;
  }
}
