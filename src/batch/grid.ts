import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { GridJob } from "../batch-kit/grid-job.js";
import { Settings } from "../runs/settings.js";
import { UserError } from "../support/errors.js";
import { isObject, type Json } from "../support/json.js";
import { listOf } from "../support/text.js";
import { parseShape } from "../system/files/parse-shape.js";
import { type Locate, mustBeDistinct, type Path, type Problem, throwIfAny } from "../system/files/problems.js";
import { readDocument, type Source } from "../system/files/read-document.js";
import { Name } from "../system/names.js";
import { DEFAULT_JOB, GRID_JOB_NAMES, gridJobOf } from "./jobs.js";

const ROLES = { model: true, agentModel: true, adversaryModel: true, designerModel: true, judgeModel: true } as const;
const GRID_JOBS = GRID_JOB_NAMES.map(gridJobOf);
const OWN_AXES: z.ZodRawShape = Object.assign({}, ...GRID_JOBS.map(({ axes }) => axes));
/** The settings that a grid varies, each with the list that does. */
const VARIED: Record<string, string> = Object.assign(
  Object.fromEntries(Object.keys(ROLES).map((role) => [role, "models"])),
  { seed: "seeds" },
  ...GRID_JOBS.map(({ varies }) => varies),
);
const FixedSettings = Settings.omit(Object.fromEntries(Object.keys(VARIED).map((key) => [key, true])) as typeof ROLES);

const SystemEntry = z.strictObject({ system: Name, design: Name.optional(), name: Name.optional() });
export type SystemEntry = z.infer<typeof SystemEntry>;

const ModelsEntry = Settings.pick({ ...ROLES, baseUrl: true }).extend({ name: Name.optional() });
type ModelsEntry = z.infer<typeof ModelsEntry>;

export const GridFile = z.strictObject({
  format: z.literal(1).default(1),
  name: Name.optional(),
  job: z.enum(GRID_JOB_NAMES).default(DEFAULT_JOB).describe("The command that every cell runs"),
  systems: z.array(SystemEntry).min(1),
  models: z
    .array(ModelsEntry)
    .min(1)
    .default([{ model: "builtin" }]),
  seeds: z.array(z.int()).min(1).default([0]),
  ...(OWN_AXES as object),
  settings: FixedSettings.prefault({}),
});
export type Grid = z.infer<typeof GridFile> & { file: string; locate: Locate };

const BUNDLED = fileURLToPath(new URL("../../configs/grids", import.meta.url));

/** Reads a grid file, or a bundled grid by its name. It opens no system. */
export function readGrid(fileOrName: string): Grid {
  const file = findGrid(fileOrName);
  const source = readDocument(file);
  const value = spelledOut(source);
  // The job comes first, since it decides what the other keys mean.
  const { job } = parseShape(GridFile.pick({ format: true, job: true }).strip(), source);
  throwIfAny(strangersIn(value, job), source.locate);
  throwIfAny(slipsIn(value), source.locate);
  const parsed = parseShape(GridFile, { ...source, value });
  const grid: Grid = { ...withoutExtensions(parsed), file, locate: source.locate };
  throwIfAny(problemsIn(grid), source.locate);
  return grid;
}

export function nameOfSystem({ name, system, design }: SystemEntry): string {
  return name ?? (design === undefined ? system : `${system} with ${design}`);
}

export function nameOfModels({ name, baseUrl: _baseUrl, ...roles }: ModelsEntry): string {
  const named = Object.entries(roles).map(([key, model]) =>
    key === "model" ? model : `${key.replace("Model", "")} ${model}`,
  );
  return name ?? (named.join(", ") || "builtin");
}

function findGrid(name: string): string {
  if (existsSync(name) && !statSync(name).isDirectory()) return name;
  const bundled = readdirSync(BUNDLED).map((file) => file.replace(/\.yaml$/, ""));
  if (bundled.includes(name)) return join(BUNDLED, `${name}.yaml`);
  const hint = `Give a YAML file, or a bundled grid: ${listOf(bundled.sort(), "or")}.`;
  throw new UserError("no-file", `There is no grid file "${name}".`, { hint });
}

/** A name alone stands for a mapping. A union in the schema would say so too, but with vaguer errors. */
function spelledOut({ value, typedAt }: Source): unknown {
  if (!isObject(value)) return value;
  const entries = (given: Json | undefined, axis: string, key: string) =>
    given === undefined || given === null
      ? given
      : [given].flat().map((entry, index) => {
          const typed = typeof entry === "number" ? typedAt(Array.isArray(given) ? [axis, index] : [axis]) : undefined;
          return typeof entry === "object" ? entry : { [key]: typed ?? String(entry) };
        });
  const { systems, models, settings } = value;
  return {
    ...value,
    systems: entries(systems, "systems", "system"),
    models: entries(models, "models", "model"),
    settings: settings ?? undefined,
  };
}

function withoutExtensions<T>(parsed: T): T {
  return JSON.parse(JSON.stringify(parsed), (key, value) => (key.startsWith("x-") ? undefined : value));
}

/** The keys that only other jobs have. Ignoring one would let a reader believe that it had been varied or set. */
function* strangersIn(value: unknown, job: string): Generator<Problem> {
  if (!isObject(value)) return;
  function* among(holder: unknown, path: Path, kind: "keys" | "settings"): Generator<Problem> {
    for (const key of Object.keys(isObject(holder) ? holder : {})) {
      const owners = GRID_JOB_NAMES.filter((name) => keysOf(gridJobOf(name))[kind].includes(key));
      if (owners.length === 0 || owners.includes(job)) continue;
      const hint = `Remove it, or write ${listOf(
        owners.map((owner) => `"job: ${owner}"`),
        "or",
      )}.`;
      yield { path: [...path, key], cause: `"${key}" means nothing to ${job}, which is this grid's job.`, hint };
    }
  }
  yield* among(value, [], "keys");
  yield* among(value.settings, ["settings"], "settings");
  for (const [index, entry] of [value.models].flat().entries()) yield* among(entry, ["models", index], "settings");
}

function keysOf({ axes, settings }: GridJob): Record<"keys" | "settings", readonly string[]> {
  return { keys: Object.keys(axes), settings };
}

function* slipsIn(value: unknown): Generator<Problem> {
  if (!isObject(value)) return;
  const { seeds, settings } = value;
  if (seeds !== undefined && seeds !== null && typeof seeds !== "object") {
    const cause = `"seeds: ${seeds}" could be one seed, or a number of seeds.`;
    yield { path: ["seeds"], cause, hint: "List them, as in seeds: [0, 1, 2]." };
  }
  for (const key of Object.keys(isObject(settings) ? settings : {}).filter((one) => Object.hasOwn(VARIED, one))) {
    const hint = `Move it to the list "${VARIED[key]}" at the top of the file.`;
    yield { path: ["settings", key], cause: `"${key}" is one of the things that a grid varies.`, hint };
  }
}

function* problemsIn(grid: Grid): Generator<Problem> {
  const { job, systems, models, seeds } = grid;
  // The same seed twice would pass for two runs that agree.
  const named = { systems: systems.map(nameOfSystem), models: models.map(nameOfModels) };
  const own = Object.entries(grid).filter(([key]) => Object.hasOwn(OWN_AXES, key));
  for (const [axis, values] of [...Object.entries({ ...named, seeds }), ...own]) {
    if (!Array.isArray(values)) continue;
    yield* mustBeDistinct(
      axis.replace(/ies$/, "y").replace(/s$/, ""),
      values.map((value, index) => [[axis, index], String(value)]),
    );
  }
  yield* gridJobOf(job).problemsIn?.(grid) ?? [];
}
