import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Point } from "../batch-kit/rows.js";
import type { LoadedSystem } from "../hazards/brief.js";
import { builtInSystems } from "../policy/load.js";
import { inputsOf, type OpenSystem } from "../runs/archive/run-file.js";
import { playerNames } from "../runs/players.js";
import { type Settings, settingsFrom } from "../runs/settings.js";
import { UserError } from "../support/errors.js";
import { digest } from "../support/seeds.js";
import { LIMITS } from "../system/files/limits.js";
import { InputError, type Path, throwIfAny } from "../system/files/problems.js";
import { type Grid, nameOfModels, nameOfSystem, type SystemEntry } from "./grid.js";
import { gridJobOf } from "./jobs.js";

/** One run of a grid. */
export type GridCell = {
  /** The name of its folder: `stem`, and a digest of all that decides its result. Changed inputs make a new cell. */
  id: string;
  stem: string;
  job: string;
  point: Point;
  system: LoadedSystem;
  settings: Settings;
  /** Where the grid file names its system and its models. */
  at: { system: Path; models: Path };
};

/** Opens every system of a grid, and lists its cells in the order of the table. */
export async function cellsOf(grid: Grid, open: OpenSystem): Promise<GridCell[]> {
  const { job } = grid;
  const variants = gridJobOf(job).variantsOf(grid);
  const size = grid.systems.length * grid.models.length * variants.length * grid.seeds.length;
  if (size > LIMITS.cells) {
    const cause = `This grid has ${size} cells, and the most is ${LIMITS.cells}.`;
    throwIfAny([{ path: [], cause, hint: "Split it into several files." }], grid.locate);
  }

  const cells: GridCell[] = [];
  for (const [systemIndex, entry] of grid.systems.entries()) {
    const system = await blaming(grid, ["systems", systemIndex], () => openEntry(entry, dirname(grid.file), open));
    const inputs = inputsOf(system);
    for (const [modelsIndex, models] of grid.models.entries()) {
      const at = { system: ["systems", systemIndex], models: ["models", modelsIndex] };
      const { name: _name, ...roles } = models;
      const shared = settingsFrom({ ...grid.settings, ...roles });
      await blaming(grid, at.models, async () => playerNames(shared));
      const names = { system: nameOfSystem(entry), models: nameOfModels(models) };
      const ofSystem = variants.flatMap((variant) =>
        grid.seeds.map((seed): GridCell => {
          const point = { ...names, ...variant.place };
          const settings = { ...shared, ...variant.settings, seed };
          const stem = [slugOf(names.system), slugOf(names.models), variant.stem, `seed${seed}`].join("_");
          const id = `${stem}.${digest([point, inputs, deciding(settings)])}`;
          return { id, stem, job, point, system, settings, at };
        }),
      );
      cells.push(...ofSystem);
    }
  }
  return cells;
}

/** Settings that version 0.1 lacked, with the values at which it played. Left out, they keep the ids of its cells. */
const AS_BEFORE: Record<string, unknown> = { reviewerMiss: 0.5, hostile: "any" };

/** The settings but for those that may change between the parts of a run. */
export function deciding(settings: Settings): Partial<Settings> {
  const { maxCalls: _a, maxTokens: _b, maxCost: _c, prices: _d, concurrency: _e, baseUrl: _f, ...rest } = settings;
  return Object.fromEntries(Object.entries(rest).filter(([key, value]) => value !== AS_BEFORE[key]));
}

/** Gives bad input that has no place of its own a line of the grid file. */
export async function blaming<T>(grid: Grid, path: Path, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof InputError) throw error;
    const hint = error.hint.replace(/--(base-url|max-\w+|\w+-model)\b/g, (_flag, words: string) =>
      words.replace(/-(\w)/, (_dash, letter: string) => letter.toUpperCase()),
    );
    throw new InputError([{ ...grid.locate(path), cause: error.message, hint }]);
  }
}

/** A path starts at the grid's own folder, so that a grid means the same from anywhere. */
function openEntry({ system, design }: SystemEntry, folder: string, open: OpenSystem): Promise<LoadedSystem> {
  const beside = (path: string) => (isAbsolute(path) ? path : join(folder, path));
  const isPath = /[/\\]|^\.+$/.test(system) || existsSync(beside(system));
  const isHidden = builtInSystems().includes(system) && !hasEnvironment(beside(system));
  if (!isPath && !isHidden && hasEnvironment(system)) {
    const hint = `Paths start at the grid's folder. Write "${resolve(system)}", or move the grid.`;
    throw new UserError("unknown-system", `There is no folder "${beside(system)}".`, { hint });
  }
  return open(isPath && !isHidden ? beside(system) : system, { design: design && beside(design) });
}

function hasEnvironment(folder: string): boolean {
  return ["yaml", "yml", "json"].some((ending) => existsSync(join(folder, `environment.${ending}`)));
}

function slugOf(text: string): string {
  const words = text.replace(/[^A-Za-z0-9]+/g, "-");
  return words.slice(-40).replace(/^-|-$/g, "") || "x";
}
