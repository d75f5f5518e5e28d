import type { BatchRow, Point } from "./rows.js";
import type { Spread, ValueRange } from "./spread.js";

/** With `isNeededBy`, it is left out of a table in which no row needs it. */
export type BatchColumn<Of> = { title: string; text(row: Of): string; isNeededBy?(row: Of): boolean };

/** The fields of a CSV line. Every line must have the same keys, with no value where a figure is missing. */
export type Fields = Record<string, string | number | null | undefined>;

/** How the batches of one job are shown. Its types are those of the job's `GridJob`. */
export type BatchLayout<Coordinates = object, Figures = object, Summary = object, Axes = object> = {
  /** The sizes of its own axes, in words. */
  axesOf(axes: Axes): string[];
  /** Each group of rows gets a table. */
  groupName(point: Point<Coordinates>): string;
  rowTitle: string;
  rowName(point: Point<Coordinates>): string;
  /** A row's name outside its table, if that is not its group's name and then its own. */
  fullName?(point: Point<Coordinates>): string;
  columns: BatchColumn<BatchRow<Coordinates, Summary>>[];
  /** The figure that the page draws. With no `range`, the scale runs from 0 to the highest seed. */
  bar: {
    figure: string;
    range?: ValueRange;
    text(value: number): string;
    spreadOf(row: Summary): Spread | null;
    isBaseline(coordinates: Coordinates): boolean;
  };
  notesOn(rows: readonly BatchRow<Coordinates, Summary>[]): string[];
  /** A cell that is done, in a few words. */
  figuresText(figures: Figures): string;
  coordinateFields(coordinates: Coordinates): Fields;
  rowFields(summary: Summary): Fields;
  cellFields(figures: Partial<Figures>): Fields;
};
