import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Spent } from "../batch-kit/rows.js";
import { FILES, type StoredEvent } from "../runs/archive/archive.js";
import { followEvents } from "../runs/archive/read-archive.js";
import { readRunFile } from "../runs/archive/run-file.js";
import type { RunEvent } from "../runs/events.js";
import type { RunCost } from "../runs/records.js";
import { Totals } from "../runs/totals.js";
import { MamaError, messageOf } from "../support/errors.js";
import { canonical } from "../support/json.js";
import { VERSION } from "../support/version.js";
import { deciding, type GridCell } from "./cells.js";
import { gridJobOf } from "./jobs.js";

/** Only a cell that is `done` has its job's figures, so no other can get into a mean. */
export type CellOutcome = { spent: Spent } & (
  | { status: "done"; caveats: string[] }
  /** It was played to the end, and another start would give the same. */
  | { status: "unscored"; cause: string }
  /** Another start goes on with these. */
  | { status: "capped" | "failed" | "missing"; cause: string }
);

export function isFinal({ status }: CellOutcome): boolean {
  return status === "done" || status === "unscored";
}

/** What a cell's folder says of it. `error` is what ended the last attempt, if that threw. Never throws. */
export function outcomeIn(folder: string, cell: GridCell, error?: unknown): CellOutcome {
  try {
    const events = existsSync(join(folder, FILES.events)) ? followEvents(folder)() : [];
    const spent = spentIn(events);
    const [first, last] = [events[0], events.at(-1)];
    if (
      first?.type === "run-started" &&
      (first.job !== cell.job || identityOf({ ...first, job: cell.job }) !== identityOf(cell))
    )
      return { status: "failed", spent, cause: "Its folder holds a run with other settings. Delete the folder." };
    if (error !== undefined) return { status: isCap(error) ? "capped" : "failed", spent, cause: causeOf(error) };
    if (last?.type === "run-finished") return withVersion(folder, outcomeOf(last.result, cell, spent));
    return { status: "missing", spent, cause: "It has not been played to the end." };
  } catch (damage) {
    const cause = `Its archive cannot be read. Delete its folder. ${messageOf(damage)}`;
    return { status: "failed", spent: { calls: 0, dollars: null }, cause };
  }
}

export function causeOf(error: unknown): string {
  return error instanceof MamaError ? `${error.message} ${error.hint}` : messageOf(error);
}

function identityOf({ job, settings }: Pick<GridCell, "job" | "settings">): string {
  return canonical([job, deciding(settings)]);
}

function isCap(error: unknown): boolean {
  return error instanceof MamaError && error.code === "cap-reached";
}

function outcomeOf(result: RunCost, { job, settings }: GridCell, spent: Spent): CellOutcome {
  if (result.confirmed !== true) return { status: "capped", spent, cause: "A cap cut it short. Raise the cap." };
  const reading = gridJobOf(job).read(result, settings);
  if ("noFigures" in reading)
    return { status: "unscored", spent, cause: `${reading.noFigures} To play it again, delete its folder.` };
  return { status: "done", spent, ...reading.figures, caveats: reading.caveats.map(String) };
}

/** Versions attack and score differently, so a table must not pass their cells off as alike. */
function withVersion(folder: string, outcome: CellOutcome): CellOutcome {
  if (outcome.status !== "done" || !existsSync(join(folder, FILES.run))) return outcome;
  const { version } = readRunFile(folder);
  if (version === VERSION) return outcome;
  const caveat = `Version ${version} played this, and its figures may differ from this version's. To play it again, delete its folder.`;
  return { ...outcome, caveats: [...outcome.caveats, caveat] };
}

function spentIn(events: readonly StoredEvent[]): Spent {
  const totals = new Totals();
  for (const event of events) if (event.type === "model-called") totals.add(event satisfies RunEvent);
  const { modelCalls, dollars } = totals.figures();
  return { calls: modelCalls, dollars: z.number().nullable().parse(dollars) };
}
