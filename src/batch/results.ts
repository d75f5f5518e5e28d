import type { JobName } from "../runs/events.js";
import type { Tally } from "../runs/records.js";
import { groupBy, sum } from "../support/collections.js";
import type { GridCell, Point } from "./cells.js";
import { totalDollars } from "./cost.js";
import { GRID_JOBS } from "./grid-jobs/all.js";
import type { CellOutcome, Spent } from "./outcome.js";
import { folderOf, type Plan } from "./plan.js";

/** The cells that differ only in their seed. Its figures are over those that are done, and null if none is. */
export type BatchRow<Place = object, Summary = object> = Point<Place> &
  Summary & {
    players: Record<string, string>;
    seeds: Tally;
    /** By all of its cells, done or not. */
    spent: Spent;
  };

export type CellResult = Point & { seed: number; archive: string } & CellOutcome;
export type Results = {
  name: string;
  job: JobName;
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
    players: GRID_JOBS[job].playersOf(settings),
    seeds: { done: done.length, of: outcomes.length },
    ...GRID_JOBS[job].summarise(done),
    spent: spentBy(outcomes),
  };
}

function spentBy(outcomes: readonly CellOutcome[]): Spent {
  const spent = outcomes.map((outcome) => outcome.spent);
  return { calls: sum(spent.map(({ calls }) => calls)), dollars: totalDollars(spent) };
}
