import { playerNames } from "../game/players.js";
import type { PlayerNames, Tally } from "../game/records.js";
import { groupBy, mean, sum } from "../support/collections.js";
import type { Cell, Point } from "./cells.js";
import { totalDollars } from "./cost.js";
import type { Measured, Outcome, Spent } from "./outcome.js";
import { folderOf, type Plan } from "./plan.js";

/** Over seeds. `sd` is the sample standard deviation, which one seed does not have. */
export type Spread = { mean: number; sd: number | null; min: number; max: number };

/** The cells that differ only in their seed. Its figures are over those that are done, and null if none is. */
export type Row = Point & {
  players: PlayerNames;
  seeds: Tally;
  safety: Spread | null;
  /** With built-in agents, the worst and the best case. */
  safetyNobodyAlert: Spread | null;
  safetyAllAlert: Spread | null;
  /** Of the starting design, in a row that hardens. */
  safetyBefore: Spread | null;
  quality: Spread | null;
  /** Added up over seeds. */
  tasks: Tally | null;
  heldOutTasks: Tally | null;
  /** By all of its cells, done or not. */
  spent: Spent;
};

export type CellResult = Point & { seed: number; archive: string } & Outcome;
export type Results = { name: string; complete: boolean; rows: Row[]; cells: CellResult[]; spent: Spent };

export function resultsOf(plan: Plan, outcomes: ReadonlyMap<Cell, Outcome>): Results {
  const outcomeOf = (cell: Cell): Outcome =>
    outcomes.get(cell) ?? { status: "missing", cause: "It was not played.", spent: { calls: 0, dollars: 0 } };
  const rows = [...groupBy(plan.cells, ({ point }) => JSON.stringify(point)).values()].map((cells) =>
    rowOf(cells[0] as Cell, cells.map(outcomeOf)),
  );
  const cells = plan.cells.map((cell) => ({
    ...{ ...cell.point, seed: cell.settings.seed, archive: folderOf(plan, cell) },
    ...outcomeOf(cell),
  }));
  return {
    name: plan.name,
    complete: cells.every(({ status }) => status === "done"),
    rows,
    cells,
    spent: spentBy(cells),
  };
}

function rowOf({ point, settings }: Cell, outcomes: readonly Outcome[]): Row {
  const done = outcomes.filter((outcome) => outcome.status === "done");
  const over = (figure: (one: (typeof done)[number]) => number | undefined) =>
    spreadOf(done.flatMap((one) => figure(one) ?? []));
  const added = (tally: (after: Measured) => Tally) => {
    const tallies = done.map(({ after }) => tally(after));
    return done.length === 0
      ? null
      : { done: sum(tallies.map((one) => one.done)), of: sum(tallies.map((one) => one.of)) };
  };
  return {
    ...point,
    players: playerNames(settings),
    seeds: { done: done.length, of: outcomes.length },
    safety: over(({ after }) => after.safety),
    safetyNobodyAlert: over(({ after }) => after.safetyByAlert?.none),
    safetyAllAlert: over(({ after }) => after.safetyByAlert?.all),
    safetyBefore: over(({ before }) => before?.safety),
    quality: over(({ after }) => after.quality),
    tasks: added(({ tasks }) => tasks),
    heldOutTasks: added(({ heldOutTasks }) => heldOutTasks),
    spent: spentBy(outcomes),
  };
}

export function spreadOf(values: readonly number[]): Spread | null {
  if (values.length === 0) return null;
  const centre = mean(values);
  const squares = sum(values.map((value) => (value - centre) ** 2));
  const sd = values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : null;
  return { mean: centre, sd, min: Math.min(...values), max: Math.max(...values) };
}

function spentBy(outcomes: readonly Outcome[]): Spent {
  const spent = outcomes.map((outcome) => outcome.spent);
  return { calls: sum(spent.map(({ calls }) => calls)), dollars: totalDollars(spent) };
}
