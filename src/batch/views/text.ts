import type { Point } from "../../batch-kit/rows.js";
import { count } from "../../support/text.js";
import type { GridCell } from "../cells.js";
import type { BatchProgress } from "../events.js";
import { layoutOf } from "../jobs.js";
import type { CellOutcome } from "../outcome.js";

export function cellName(job: string, point: Point & { seed: number }): string {
  const { fullName, groupName, rowName } = layoutOf(job);
  return `${fullName?.(point) ?? `${groupName(point)} · ${rowName(point)}`} · seed ${point.seed}`;
}

export function nameOf({ job, point, settings }: GridCell): string {
  return cellName(job, { ...point, seed: settings.seed });
}

export function outcomeText(job: string, outcome: CellOutcome): string {
  return outcome.status === "done" ? layoutOf(job).figuresText(outcome) : `${outcome.status}: ${outcome.cause}`;
}

export function stageText({ step: { stage, at, of } }: BatchProgress): string {
  return at === undefined || of === undefined ? stage : `${stage} ${at}/${of}`;
}

export function workText({ episodes, calls }: BatchProgress): string {
  return `${count(episodes, "episode")}${calls > 0 ? `, ${count(calls, "call")}` : ""}`;
}
