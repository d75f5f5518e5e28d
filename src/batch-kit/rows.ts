import type { Tally } from "../runs/records.js";

/** What the cells of one row share: the axes of every job, and then its own job's. */
export type Point<Place = object> = { system: string; models: string } & Place;

/** `dollars` is null where a price or a call's usage is unknown. */
export type Spent = { calls: number; dollars: number | null };

/** The cells that differ only in their seed. Its figures are over those that are done, and null if none is. */
export type BatchRow<Place = object, Summary = object> = Point<Place> &
  Summary & {
    players: Record<string, string>;
    seeds: Tally;
    /** By all of its cells, done or not. */
    spent: Spent;
  };
