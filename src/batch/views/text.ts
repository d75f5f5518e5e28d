import type { JobName } from "../../runs/events.js";
import { count } from "../../support/text.js";
import type { GridCell, Point } from "../cells.js";
import type { BatchProgress } from "../events.js";
import type { CellOutcome } from "../outcome.js";
import { LAYOUTS } from "./layouts/all.js";

export function cellName(job: JobName, point: Point & { seed: number }): string {
  const { fullName, groupName, rowName } = LAYOUTS[job];
  return `${fullName?.(point) ?? `${groupName(point)} · ${rowName(point)}`} · seed ${point.seed}`;
}

export function nameOf({ job, point, settings }: GridCell): string {
  return cellName(job, { ...point, seed: settings.seed });
}

export function outcomeText(job: JobName, outcome: CellOutcome): string {
  return outcome.status === "done" ? LAYOUTS[job].figuresText(outcome) : `${outcome.status}: ${outcome.cause}`;
}

export function stageText({ step: { stage, at, of } }: BatchProgress): string {
  return at === undefined || of === undefined ? stage : `${stage} ${at}/${of}`;
}

export function workText({ episodes, calls }: BatchProgress): string {
  return `${count(episodes, "episode")}${calls > 0 ? `, ${count(calls, "call")}` : ""}`;
}
