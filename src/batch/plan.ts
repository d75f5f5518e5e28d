import { existsSync, readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import type { OpenSystem } from "../runs/archive/run-file.js";
import { createPlayers } from "../runs/players.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import { blaming, cellsOf, type GridCell } from "./cells.js";
import { type BatchCost, costOf } from "./cost.js";
import type { Grid } from "./grid.js";
import { type CellOutcome, isFinal, outcomeIn } from "./outcome.js";

/** A grid that has proved good, and what is left of it. */
export type Plan = {
  name: string;
  grid: Grid;
  out: string;
  cells: GridCell[];
  /** Of the cells that an earlier start finished. */
  finished: Map<GridCell, CellOutcome>;
  left: GridCell[];
  /** The cells of `left` that an earlier start began. */
  begun: GridCell[];
  /** The cells of `left` that an earlier start played with other inputs. */
  changed: GridCell[];
  cost: BatchCost;
};

const RUNS = "runs";

export function folderOf({ out }: Pick<Plan, "out">, cell: GridCell): string {
  return join(out, RUNS, cell.id);
}

/** Checks and costs a whole grid. It writes nothing, sends nothing and needs no key. */
export async function planBatch(grid: Grid, open: OpenSystem, outFlag?: string): Promise<Plan> {
  const out = outFlag ?? join("archives", parse(grid.file).name);
  if (existsSync(out) && !statSync(out).isDirectory())
    throw new UserError("out-is-file", `"${out}" is a file.`, { hint: "Choose a folder with --out." });
  const cells = await cellsOf(grid, open);
  const outcomes = cells.map((cell) => [cell, outcomeIn(folderOf({ out }, cell), cell)] as const);
  const finished = new Map(outcomes.filter(([, outcome]) => isFinal(outcome)));
  const left = cells.filter((cell) => !finished.has(cell));

  const folders = new Set(existsSync(join(out, RUNS)) ? readdirSync(join(out, RUNS)) : []);
  const ids = new Set(cells.map(({ id }) => id));
  const outdated = new Set([...folders].filter((id) => !ids.has(id)).map((id) => parse(id).name));
  return {
    ...{ name: grid.name ?? parse(grid.file).name, grid, out, cells, finished, left },
    begun: left.filter(({ id }) => folders.has(id)),
    changed: left.filter(({ id, stem }) => !folders.has(id) && outdated.has(stem)),
    cost: await costOf(grid, left),
  };
}

/** Finds a missing key or address now, and not hours into the batch. It sends nothing. */
export async function checkModels({ grid, left }: Plan): Promise<void> {
  for (const { settings, system, at } of unique(left, ({ at }) => at)) {
    await blaming(grid, at.models, () => createPlayers(settings, [system.design], { emit: () => {} }));
  }
}
