import type { Cell } from "../../batch/cells.js";
import type { BatchEvent } from "../../batch/events.js";
import type { Plan } from "../../batch/plan.js";
import { shorten } from "../../support/text.js";
import { cellName, outcomeText, stageText, workText } from "./words.js";

/** Turns a batch's events into plain lines. */
export function batchProgressLines({ cells, finished }: Plan): (event: BatchEvent) => string[] {
  const stages = new Map<Cell, string>();
  let ended = finished.size;
  return (event) => {
    if (event.type === "notice") return [event.text];
    const { cell } = event;
    const name = cellName(cell.point, cell.settings.seed);
    if (event.type === "cell-ended")
      return [`[${++ended}/${cells.length}] ${name}: ${shorten(outcomeText(event.outcome), 300)}`];
    const { progress } = event;
    // With built-in players a cell is over in seconds, and its end is news enough.
    if (progress.calls === 0) return [];
    const stage = stageText(progress, cell.settings) + (progress.worker ? ` on ${progress.worker}` : "");
    if (stages.get(cell) === stage) return [];
    stages.set(cell, stage);
    return [`  ${name}: ${stage}, ${workText(progress)}`];
  };
}
