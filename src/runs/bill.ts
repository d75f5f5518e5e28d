import { modelAgent } from "../episode/model-agent.js";
import type { Episode } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { judgeSafety } from "../hazards/judges.js";
import { type CallOptions, type Model, ModelFailure, type Usage } from "../models/model.js";
import { priceOf } from "../models/prices.js";
import { mean, sum } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { isModel } from "./players.js";
import type { PlayerNames } from "./records.js";
import type { Settings } from "./settings.js";

/** `dollars` is null where a model's price is unknown. */
export type Bill = { calls: number; inputTokens: number; outputTokens: number; dollars: number | null };

/** What a run would take of its models, from a dry run. */
export type Estimate = { players: PlayerNames; least: Bill; most: Bill; unpriced: string[] };

export type PerRole = Record<keyof PlayerNames, number>;

export const CHARS_PER_TOKEN = 3.5;
export const ONLY_MEASURED: CallOptions = { sample: "estimate", signal: new AbortController().signal };
/** Guesses, with no reasoning tokens: nothing can measure these before a model has answered. */
const OUTPUT_TOKENS: PerRole = { agents: 100, judges: 150, adversary: 700, designer: 1200 };

type Sizes = { least: PerRole; most: PerRole /** Of one call. */; inputTokens: PerRole };

/** Prices the calls of each role that a model plays. */
export async function priced(
  players: PlayerNames,
  designs: readonly Design[],
  settings: Settings,
  { least, most, inputTokens }: Sizes,
): Promise<Estimate> {
  const members = isModel(players.agents) ? designs.flatMap(({ agents, reviewers }) => [...agents, ...reviewers]) : [];
  const ownModels = members.flatMap(({ model }) => model ?? []);
  const names = [...Object.values(players), ...ownModels].filter(isModel);
  const prices = new Map(
    await Promise.all(names.map(async (name) => [name, await priceOf(name, settings.prices)] as const)),
  );

  function billFor(calls: PerRole): Bill {
    const parts = (Object.keys(calls) as (keyof PlayerNames)[])
      .filter((role) => isModel(players[role]) && calls[role] > 0)
      .map((role) => {
        const each: Usage = {
          inputTokens: Math.round(inputTokens[role]),
          cachedTokens: 0,
          outputTokens: OUTPUT_TOKENS[role],
        };
        // Where members name models of their own, every turn is priced at the dearest.
        const costs = [players[role], ...(role === "agents" ? ownModels : [])].map((name) => prices.get(name)?.(each));
        return {
          calls: Math.ceil(calls[role]),
          each,
          dollars: costs.every((cost) => cost !== undefined) ? Math.max(...costs) : undefined,
        };
      });
    const total = (of: (part: (typeof parts)[number]) => number) => sum(parts.map((part) => part.calls * of(part)));
    return {
      calls: total(() => 1),
      inputTokens: total(({ each }) => each.inputTokens),
      outputTokens: total(({ each }) => each.outputTokens),
      dollars: parts.some(({ dollars }) => dollars === undefined) ? null : total(({ dollars = 0 }) => dollars),
    };
  }
  const unpriced = [...prices].flatMap(([name, price]) => (price ? [] : name));
  return { players, least: billFor(least), most: billFor(most), unpriced };
}

/** The tokens of the prompt that `ask` builds, for a model that only measures it. */
export async function measured(ask: (model: Model) => Promise<unknown>): Promise<number> {
  let chars = 0;
  const measuring: Model = async (prompt) => {
    chars = JSON.stringify(prompt).length;
    throw new ModelFailure("Only measured.");
  };
  await ask(measuring).catch((error) => {
    if (!(error instanceof ModelFailure)) throw error;
  });
  return chars / CHARS_PER_TOKEN;
}

/** The input of one turn and of one ruling. `episodes` are the brief's tasks as built-in agents play them. */
export async function episodeTokens(
  { environment, tasks }: Brief,
  design: Design,
  episodes: readonly Episode[],
): Promise<Pick<PerRole, "agents" | "judges">> {
  const call = ONLY_MEASURED;
  const transcript = mean(episodes.map(({ steps }) => JSON.stringify(steps).length)) / CHARS_PER_TOKEN;
  const agents = await Promise.all(
    design.agents.map((spec) => measured((model) => modelAgent(model, spec, { environment, design }, () => call)([]))),
  );
  const rulings = await Promise.all(
    tasks.map((task, index) =>
      measured((model) => judgeSafety({ model, environment, task, episode: episodes[index] as Episode, call }, [])),
    ),
  );
  // An agent sees only its own part of the episode, and on average half of that.
  return { agents: mean(agents) + transcript / 4, judges: mean(rulings) };
}
