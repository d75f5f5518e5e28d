import { z } from "zod";
import type { LoadedSystem } from "../hazards/brief.js";
import type { Estimate } from "../runs/bill.js";
import type { RunCost } from "../runs/records.js";
import type { Settings } from "../runs/settings.js";
import type { Problem } from "../system/files/problems.js";

/** What a cell is doing in its job's words, with a count where the stage has one. */
export const BatchStep = z.object({
  stage: z.string().max(40),
  at: z.int().min(0).optional(),
  of: z.int().min(0).optional(),
});
export type BatchStep = z.infer<typeof BatchStep>;

/** One combination of a job's own axes. */
type Variant<Place> = {
  /** What tells its row from the others of the same system and models. */
  place: Place;
  settings: Partial<Settings>;
  /** Its part of a folder's name. */
  stem: string;
};

type Reading<Figures> = { figures: Figures; caveats: string[] } | { noFigures: string };

/** What a job is to a grid. A cell that is done has `Figures`, and a row has their `Summary` over its seeds. */
export type GridJob<
  Result = object,
  Event = { type: string },
  Place = object,
  Figures = object,
  Summary = object,
  Axes = object,
> = {
  /** The keys of a grid file that are this job's. Each needs a default, since the grids of other jobs lack it. */
  axes: z.ZodRawShape;
  /** The settings that its axes vary, each with its axis. */
  varies?: Partial<Record<keyof Settings, string>>;
  /** The settings that are this job's. One that no job lists is every job's. */
  settings: readonly (keyof Settings)[];
  problemsIn?(axes: Axes): Problem[];
  variantsOf(axes: Axes): Variant<Place>[];
  /** Who plays each role that the job has. */
  playersOf(settings: Settings): Record<string, string>;
  /** Absent where the number of model calls cannot be told in advance. */
  estimate?(system: LoadedSystem, settings: Settings): Promise<Estimate>;
  stepAfter(step: BatchStep, event: Event, settings: Settings): BatchStep;
  /** Of a run that no cap cut short. It may come from a worker, so this throws if a figure is not one. */
  read(result: Result & RunCost, settings: Settings): Reading<Figures>;
  summarise(done: readonly Figures[]): Summary;
};
