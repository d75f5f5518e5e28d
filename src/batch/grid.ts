import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { JOB_NAMES, type JobName } from "../runs/events.js";
import { Baseline, Settings } from "../runs/settings.js";
import { UserError } from "../support/errors.js";
import { isObject, type Json } from "../support/json.js";
import { listOf } from "../support/text.js";
import { parseShape } from "../system/files/parse-shape.js";
import { type Locate, mustBeDistinct, type Path, type Problem, throwIfAny } from "../system/files/problems.js";
import { readDocument, type Source } from "../system/files/read-document.js";
import { Name } from "../system/names.js";
import { GRID_JOBS } from "./grid-jobs/all.js";

const ROLES = { model: true, agentModel: true, adversaryModel: true, designerModel: true, judgeModel: true } as const;
const VARIED = { ...ROLES, epsilon: true, eta: true, seed: true, baseline: true, strategy: true } as const;
const LISTS: Record<string, string> = { seed: "seeds", baseline: "baselines", strategy: "strategies" };

const SystemEntry = z.strictObject({ system: Name, design: Name.optional(), name: Name.optional() });
export type SystemEntry = z.infer<typeof SystemEntry>;

const ModelsEntry = Settings.pick({ ...ROLES, baseUrl: true }).extend({ name: Name.optional() });
type ModelsEntry = z.infer<typeof ModelsEntry>;

export const GridFile = z.strictObject({
  format: z.literal(1).default(1),
  name: Name.optional(),
  job: z.enum(JOB_NAMES).default("harden").describe("The command that every cell runs"),
  systems: z.array(SystemEntry).min(1),
  models: z
    .array(ModelsEntry)
    .min(1)
    .default([{ model: "builtin" }]),
  seeds: z.array(z.int()).min(1).default([0]),
  epsilon: z.array(z.int().min(1)).min(1).default([1]).describe("harden: the values of ε"),
  eta: z.array(z.number().min(0)).min(1).default([1]).describe("harden: the values of η"),
  baselines: z.array(Baseline).default([]).describe("harden: designs to measure beside the hardened one"),
  harden: z.boolean().default(true).describe("harden: false plays the baselines alone"),
  strategies: z
    .array(Settings.shape.strategy.unwrap())
    .min(1)
    .default(["bandit"])
    .describe("fuzz: the ways of choosing hypotheses"),
  settings: Settings.omit(VARIED).prefault({}),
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
function* strangersIn(value: unknown, job: JobName): Generator<Problem> {
  if (!isObject(value)) return;
  function* among(holder: unknown, path: Path, kind: "keys" | "settings"): Generator<Problem> {
    for (const key of Object.keys(isObject(holder) ? holder : {})) {
      const owners = JOB_NAMES.filter((name) => GRID_JOBS[name][kind].some((its) => its === key));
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

function* slipsIn(value: unknown): Generator<Problem> {
  if (!isObject(value)) return;
  const { seeds, settings } = value;
  if (seeds !== undefined && seeds !== null && typeof seeds !== "object") {
    const cause = `"seeds: ${seeds}" could be one seed, or a number of seeds.`;
    yield { path: ["seeds"], cause, hint: "List them, as in seeds: [0, 1, 2]." };
  }
  for (const key of Object.keys(isObject(settings) ? settings : {}).filter((one) => Object.hasOwn(VARIED, one))) {
    const axis = Object.hasOwn(ROLES, key) ? "models" : (LISTS[key] ?? key);
    const hint = `Move it to the list "${axis}" at the top of the file.`;
    yield { path: ["settings", key], cause: `"${key}" is one of the things that a grid varies.`, hint };
  }
}

function* problemsIn(grid: Grid): Generator<Problem> {
  const { systems, models, epsilon, eta, seeds, baselines, strategies, harden } = grid;
  // The same seed twice would pass for two runs that agree.
  const named = { systems: systems.map(nameOfSystem), models: models.map(nameOfModels) };
  const axes = { ...named, epsilon, eta, seeds, baselines, strategies };
  for (const [axis, values] of Object.entries(axes)) {
    yield* mustBeDistinct(
      axis.replace(/ies$/, "y").replace(/s$/, ""),
      values.map((value, index) => [[axis, index], String(value)]),
    );
  }
  if (!harden && baselines.length === 0) {
    yield {
      path: ["harden"],
      cause: "This grid has nothing to play.",
      hint: "List some baselines, or remove the key.",
    };
  }
}
