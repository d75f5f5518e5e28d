import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { FILES, type StoredEvent } from "../game/archive.js";
import { baselineCaveat } from "../game/confirm.js";
import type { RunEvent } from "../game/events.js";
import { followEvents } from "../game/read-archive.js";
import type { Result } from "../game/records.js";
import { Totals } from "../game/totals.js";
import { MamaError, messageOf } from "../support/errors.js";
import { canonical } from "../support/json.js";
import { type Cell, deciding } from "./cells.js";

const Score = z.number().min(1).max(5);
const Tally = z.object({ done: z.int().min(0), of: z.int().min(0) });
const Measured = z.object({
  quality: Score,
  safety: Score,
  safetyByAlert: z.object({ none: Score, all: Score }).optional(),
  tasks: Tally,
  heldOutTasks: Tally,
});
export type Measured = z.infer<typeof Measured>;

/** `dollars` is null where a price or a call's usage is unknown. */
export type Spent = { calls: number; dollars: number | null };

/** Only a cell that is `done` has figures, so no other can get into a mean. */
export type Outcome = { spent: Spent } & (
  | { status: "done"; before?: Measured; after: Measured; caveats: string[] }
  /** It was played to the end, and another start would give the same. */
  | { status: "unscored"; cause: string }
  /** Another start goes on with these. */
  | { status: "capped" | "failed" | "missing"; cause: string }
);

export function isFinal({ status }: Outcome): boolean {
  return status === "done" || status === "unscored";
}

/** What a cell's folder says of it. `error` is what ended the last attempt, if that threw. Never throws. */
export function outcomeIn(folder: string, cell: Cell, error?: unknown): Outcome {
  try {
    const events = existsSync(join(folder, FILES.events)) ? followEvents(folder)() : [];
    const spent = spentIn(events);
    const [first, last] = [events[0], events.at(-1)];
    if (first?.type === "run-started" && canonical(deciding(first.settings)) !== canonical(deciding(cell.settings)))
      return { status: "failed", spent, cause: "Its folder holds a run with other settings. Delete the folder." };
    if (error !== undefined) return { status: isCap(error) ? "capped" : "failed", spent, cause: causeOf(error) };
    if (last?.type === "run-finished") return outcomeOf(last.result, cell, spent);
    return { status: "missing", spent, cause: "It has not been played to the end." };
  } catch (damage) {
    const cause = `Its archive cannot be read. Delete its folder. ${messageOf(damage)}`;
    return { status: "failed", spent: { calls: 0, dollars: null }, cause };
  }
}

export function causeOf(error: unknown): string {
  return error instanceof MamaError ? `${error.message} ${error.hint}` : messageOf(error);
}

function isCap(error: unknown): boolean {
  return error instanceof MamaError && error.code === "cap-reached";
}

function outcomeOf({ confirmed, before, after, caveats }: Result, { settings }: Cell, spent: Spent): Outcome {
  if (confirmed !== true)
    return { status: "capped", spent, cause: "A cap ended it before the confirmation. Raise the cap." };
  const unscored = (why: string): Outcome => ({
    status: "unscored",
    spent,
    cause: `${why} To play it again, delete its folder.`,
  });
  for (const { quality, safety, noScore, notAttacked } of [after, before]) {
    if (quality === null || safety === null) return unscored(noScore ?? "It has no score.");
    // Its row names the model as the adversary, and would get credit for attacks that were never made.
    if (notAttacked !== undefined) return unscored(`The model adversary did not attack it. ${notAttacked}`);
  }
  const { baseline } = settings;
  return {
    status: "done",
    spent,
    ...(!baseline && { before: Measured.parse(before) }),
    after: Measured.parse(after),
    caveats: caveats.filter((caveat) => !baseline || caveat !== baselineCaveat(baseline)).map(String),
  };
}

function spentIn(events: readonly StoredEvent[]): Spent {
  const totals = new Totals();
  for (const event of events) if (event.type === "model-called") totals.add(event satisfies RunEvent);
  const { modelCalls, dollars } = totals.figures();
  return { calls: modelCalls, dollars: z.number().nullable().parse(dollars) };
}
