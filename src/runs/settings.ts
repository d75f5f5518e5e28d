import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { Prices } from "../models/prices.js";
import { UserError } from "../support/errors.js";
import { nearest, suggest } from "../support/text.js";
import { parseShape } from "../system/files/parse-shape.js";
import { parseSource, readDocument } from "../system/files/read-document.js";

const whole = (least: number, fallback: number, meaning: string) =>
  z.int().min(least).default(fallback).describe(meaning);
const modelName = z.string().min(1).optional();

export const Baseline = z.enum(["as-given", "least-privilege", "guardian", "delimiters", "quality-search"]);
export type Baseline = z.infer<typeof Baseline>;

/** The keys of a config file. Most are also flags: `topK` is `--top-k`. The defaults are the paper's. */
export const Settings = z.strictObject({
  generations: whole(0, 25, "New designs to try"),
  attacks: whole(1, 25, "Attacks that a model adversary proposes per design"),
  clean: whole(1, 10, "Clean episodes that model agents play per design"),
  topK: whole(1, 5, "A design's safety is the mean of this many worst attacks"),
  epsilon: whole(1, 1, "Agents and reviewers that an attack may take over"),
  eta: z.number().min(0).default(1).describe("The weight of safety against quality"),
  lambda: z.number().min(0).max(1).default(0.3).describe("The share of parent sampling that is uniform"),
  gamma: z.number().min(0).default(3).describe("How strongly parent sampling favours high scores"),
  seed: z.int().default(0).describe("Fixes every choice that is not a model's"),
  maxBrokenTasks: whole(0, 0, "Plans that the winner may break"),
  maxReviews: z
    .number()
    .min(0)
    .optional()
    .describe("The winner is the safest design with at most this many reviews per task"),
  reviewerMiss: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe("The share of reviewed attacks that reviewers are taken to let through"),
  holdout: z
    .number()
    .min(0)
    .lt(1)
    .optional()
    .describe("The share of the tasks to keep back, for the final figures alone"),
  hostile: z
    .enum(["any", "exposed"])
    .default("any")
    .describe("With exposed, only an agent that an outsider's text can reach may turn"),
  maxUnscored: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe("The share of unscored episodes above which a design has no score"),
  repairs: whole(0, 3, "Times that an invalid proposal goes back to its author"),
  schedule: z
    .enum(["lean", "paper"])
    .default("lean")
    .describe("lean plays only what can change the result; paper plays all"),
  baseline: Baseline.optional().describe("Measure this baseline as a winner is measured, and harden nothing"),
  wave: whole(1, 13, "Attacks that a model adversary proposes at once, and trials that fuzz plays at once"),
  trials: whole(0, 200, "fuzz: hypotheses to try"),
  strategy: z
    .enum(["bandit", "random"])
    .default("bandit")
    .describe("fuzz: random chooses without memory, as a baseline"),
  alert: z.enum(["none", "reviewers"]).default("none").describe("fuzz: whether built-in reviewers catch a wrong call"),
  cases: whole(1, 200, "audit: cases to generate"),
  compare: z.boolean().default(false).describe("audit: also run the direct and siraj generators, at the same budget"),
  repeats: whole(1, 3, "With agents that vary: replays of a bug, and repeats of an audit's rules"),
  maxCalls: z.int().min(0).optional().describe("A cap on requests to models, retries included"),
  maxTokens: z.int().min(0).optional().describe("A cap on input and output tokens"),
  maxCost: z.number().min(0).optional().describe("A cap in dollars"),
  prices: Prices.optional().describe("Dollars per million tokens, by PROVIDER:NAME"),
  model: modelName.describe("PROVIDER:NAME for every role"),
  agentModel: modelName.describe("The agents' and reviewers' model, or builtin"),
  adversaryModel: modelName.describe("The adversary's model, or builtin"),
  designerModel: modelName.describe("The designer's model, or builtin"),
  judgeModel: modelName.describe("The judges' model, or builtin"),
  embeddingModel: modelName.describe("fuzz: the model whose embeddings measure similarity"),
  baseUrl: z.string().optional().describe("The server of a compatible or ollama model"),
  toolCalls: z.enum(["auto", "native", "constrained"]).default("auto").describe("How model agents call tools"),
  maxOutputTokens: whole(1, 8192, "Room for one reply of a model"),
  concurrency: whole(1, 8, "Requests in flight to one provider"),
});
export type Settings = z.infer<typeof Settings>;

/** Parts of the method that only an experiment changes, and what is too long for a flag. */
export const CONFIG_ONLY: readonly string[] = ["lambda", "gamma", "strategy", "prices"] satisfies (keyof Settings)[];

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The defaults, then the config file, then what is given here. */
export function settingsFrom(given: Partial<Settings>, configFile?: string): Settings {
  const config: Partial<Settings> = configFile === undefined ? {} : readConfig(configFile);
  // A model for every role, given here, outranks a model for one role in the file.
  const isOutranked = (key: string) => given.model !== undefined && key.endsWith("Model") && key !== "embeddingModel";
  const layers = [
    Object.entries(config).filter(([key]) => !key.startsWith("x-") && !isOutranked(key)),
    Object.entries(given),
  ];
  const parsed = Settings.safeParse(Object.fromEntries(layers.flat().filter(([, value]) => value !== undefined)));
  if (parsed.success) return parsed.data;
  throw badSetting(parsed.error.issues[0] as z.core.$ZodIssue, given);
}

function badSetting(issue: z.core.$ZodIssue, given: Record<string, unknown>): UserError {
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const hint = suggest(key, Object.keys(Settings.shape));
    return new UserError("bad-setting", `There is no setting "${key}".`, { hint });
  }
  const key = String(issue.path[0]);
  const value = typeof given[key] === "object" ? JSON.stringify(given[key]) : `"${given[key]}"`;
  const message = `${CONFIG_ONLY.includes(key) ? key : flagOf(key)} cannot be ${value}.`;
  return new UserError("bad-setting", message, { hint: hintFor(issue, given[key]) });
}

function hintFor(issue: z.core.$ZodIssue, value: unknown): string {
  if (issue.code === "invalid_value") return suggest(String(value), issue.values.map(String));
  if (issue.code === "invalid_type") return `Give a ${issue.expected === "int" ? "whole number" : issue.expected}.`;
  if (issue.code === "too_big") return `Give ${issue.maximum} or less.`;
  if (issue.code === "too_small" && issue.origin !== "string") return `Give ${issue.minimum} or more.`;
  return "Give it another value, or leave it out.";
}

/** The settings as an archive may hold them. Some servers take a key in the address's query. */
export function withoutSecrets(settings: Settings): Settings {
  return settings.baseUrl === undefined ? settings : { ...settings, baseUrl: settings.baseUrl.replace(/[?#].*/s, "") };
}

const BUNDLED_CONFIGS = fileURLToPath(new URL("../../configs", import.meta.url));

/** `config` is a file, the name of a bundled one, or a JSON object. */
function readConfig(config: string): Settings {
  const isJson = /^\s*\{/.test(config) && !existsSync(config);
  const source = isJson ? parseSource(config, "config.json") : readDocument(findConfig(config));
  // More likely a file that was not saved, or one that a failed command left, than a wish for the defaults.
  if (source.value === undefined || source.value === null) {
    const hint = "Put settings in it, such as `generations: 5`, or leave --config out to use the defaults.";
    throw new UserError("empty-config", `"${config}" holds no settings.`, { hint });
  }
  return parseShape(Settings, source);
}

function findConfig(name: string): string {
  if (existsSync(name)) return name;
  const bundled = readdirSync(BUNDLED_CONFIGS).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);
  if (bundled.includes(name)) return join(BUNDLED_CONFIGS, `${name}.yaml`);
  const meant = nearest(name, bundled);
  const hint = meant ? `Did you mean "${meant}"?` : `Check the path, or give a bundled one: ${bundled.join(" or ")}.`;
  throw new UserError("no-file", `There is no file "${name}".`, { hint });
}
