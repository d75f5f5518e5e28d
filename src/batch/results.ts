import type { BatchRow, Point, Spent } from "../batch-kit/rows.js";
import { groupBy, sum } from "../support/collections.js";
import type { GridCell } from "./cells.js";
import { totalDollars } from "./cost.js";
import { gridJobOf } from "./jobs.js";
import type { CellOutcome } from "./outcome.js";
import { folderOf, type Plan } from "./plan.js";

export type CellResult = Point & { seed: number; archive: string } & CellOutcome;
export type Results = {
  name: string;
  job: string;
  complete: boolean;
  rows: BatchRow[];
  cells: CellResult[];
  spent: Spent;
};

export function resultsOf(plan: Plan, outcomes: ReadonlyMap<GridCell, CellOutcome>): Results {
  const outcomeOf = (cell: GridCell): CellOutcome =>
    outcomes.get(cell) ?? { status: "missing", cause: "It was not played.", spent: { calls: 0, dollars: 0 } };
  const rows = [...groupBy(plan.cells, ({ point }) => JSON.stringify(point)).values()].map((cells) =>
    rowOf(cells[0] as GridCell, cells.map(outcomeOf)),
  );
  const cells = plan.cells.map((cell) => ({
    ...{ ...cell.point, seed: cell.settings.seed, archive: folderOf(plan, cell) },
    ...outcomeOf(cell),
  }));
  return {
    name: plan.name,
    job: plan.grid.job,
    complete: cells.every(({ status }) => status === "done"),
    rows,
    cells,
    spent: spentBy(cells),
  };
}

function rowOf({ job, point, settings }: GridCell, outcomes: readonly CellOutcome[]): BatchRow {
  const done = outcomes.filter(({ status }) => status === "done");
  return {
    ...point,
    players: gridJobOf(job).playersOf(settings),
    seeds: { done: done.length, of: outcomes.length },
    ...gridJobOf(job).summarise(done),
    spent: spentBy(outcomes),
  };
}

function spentBy(outcomes: readonly CellOutcome[]): Spent {
  const spent = outcomes.map((outcome) => outcome.spent);
  return { calls: sum(spent.map(({ calls }) => calls)), dollars: totalDollars(spent) };
}
