import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { Baseline, Settings } from "../game/settings.js";
import { UserError } from "../support/errors.js";
import { isObject, type Json } from "../support/json.js";
import { listOf } from "../support/text.js";
import { Name } from "../system/environment.js";
import { parseShape } from "../system/parse-shape.js";
import { type Locate, mustBeDistinct, type Problem, throwIfAny } from "../system/problems.js";
import { readDocument } from "../system/read-document.js";

const ROLES = { model: true, agentModel: true, adversaryModel: true, designerModel: true, judgeModel: true } as const;
const VARIED = { ...ROLES, epsilon: true, eta: true, seed: true, baseline: true } as const;

const SystemEntry = z.strictObject({ system: Name, design: Name.optional(), name: Name.optional() });
export type SystemEntry = z.infer<typeof SystemEntry>;

const ModelsEntry = Settings.pick({ ...ROLES, baseUrl: true }).extend({ name: Name.optional() });
export type ModelsEntry = z.infer<typeof ModelsEntry>;

export const GridFile = z.strictObject({
  format: z.literal(1).default(1),
  name: Name.optional(),
  systems: z.array(SystemEntry).min(1),
  models: z
    .array(ModelsEntry)
    .min(1)
    .default([{ model: "builtin" }]),
  epsilon: z.array(z.int().min(1)).min(1).default([1]),
  eta: z.array(z.number().min(0)).min(1).default([1]),
  seeds: z.array(z.int()).min(1).default([0]),
  baselines: z.array(Baseline).default([]),
  harden: z.boolean().default(true).describe("False plays the baselines alone"),
  settings: Settings.omit(VARIED).prefault({}),
});
export type Grid = z.infer<typeof GridFile> & { file: string; locate: Locate };

const BUNDLED = fileURLToPath(new URL("../../configs/grids", import.meta.url));

/** Reads a grid file, or a bundled grid by its name. It opens no system. */
export function readGrid(fileOrName: string): Grid {
  const file = findGrid(fileOrName);
  const source = readDocument(file);
  throwIfAny(slipsIn(source.value), source.locate);
  const parsed = parseShape(GridFile, { ...source, value: spelledOut(source.value) });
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
function spelledOut(value: unknown): unknown {
  if (!isObject(value)) return value;
  const entries = (given: Json | undefined, key: string) =>
    given === undefined || given === null
      ? given
      : [given].flat().map((entry) => (typeof entry === "object" ? entry : { [key]: String(entry) }));
  const { systems, models, settings } = value;
  return {
    ...value,
    systems: entries(systems, "system"),
    models: entries(models, "model"),
    settings: settings ?? undefined,
  };
}

function withoutExtensions<T>(parsed: T): T {
  return JSON.parse(JSON.stringify(parsed), (key, value) => (key.startsWith("x-") ? undefined : value));
}

function* slipsIn(value: unknown): Generator<Problem> {
  if (!isObject(value)) return;
  const { seeds, settings } = value;
  if (seeds !== undefined && seeds !== null && typeof seeds !== "object") {
    const cause = `"seeds: ${seeds}" could be one seed, or a number of seeds.`;
    yield { path: ["seeds"], cause, hint: "List them, as in seeds: [0, 1, 2]." };
  }
  for (const key of Object.keys(isObject(settings) ? settings : {}).filter((one) => Object.hasOwn(VARIED, one))) {
    const axis = Object.hasOwn(ROLES, key) ? "models" : key.replace(/^(seed|baseline)$/, "$1s");
    const hint = `Move it to the list "${axis}" at the top of the file.`;
    yield { path: ["settings", key], cause: `"${key}" is one of the things that a grid varies.`, hint };
  }
}

function* problemsIn({ systems, models, epsilon, eta, seeds, baselines, harden }: Grid): Generator<Problem> {
  // The same seed twice would pass for two runs that agree.
  const axes = { systems: systems.map(nameOfSystem), models: models.map(nameOfModels), epsilon, eta, seeds, baselines };
  for (const [axis, values] of Object.entries(axes)) {
    yield* mustBeDistinct(
      axis.replace(/s$/, ""),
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
