import { shorten } from "../../support/text.js";
import type { GridCell } from "../cells.js";
import type { BatchEvent } from "../events.js";
import type { Plan } from "../plan.js";
import { nameOf, outcomeText, stageText, workText } from "./text.js";

const MOST_LINES_PER_STAGE = 25;

/** Turns a batch's events into plain lines. */
export function batchProgressLines({ cells, finished }: Plan): (event: BatchEvent) => string[] {
  const stages = new Map<GridCell, string>();
  let ended = finished.size;
  return (event) => {
    if (event.type === "notice") return [event.text];
    const { cell } = event;
    const name = nameOf(cell);
    if (event.type === "cell-ended")
      return [`[${++ended}/${cells.length}] ${name}: ${shorten(outcomeText(cell.job, event.outcome), 300)}`];
    const { progress } = event;
    // With built-in players a cell is over in seconds, and its end is news enough.
    if (progress.calls === 0) return [];
    const { stage, at = 0, of = 0 } = progress.step;
    const where = progress.worker ? ` on ${progress.worker}` : "";
    const mark = `${stage} ${Math.floor((MOST_LINES_PER_STAGE * at) / Math.max(1, of))}${where}`;
    if (stages.get(cell) === mark) return [];
    stages.set(cell, mark);
    return [`  ${name}: ${stageText(progress)}${where}, ${workText(progress)}`];
  };
}
