import { modelAgent } from "../../episode/model-agent.js";
import { callsIn, type Episode } from "../../episode/transcript.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import { completedPlans, playBuiltIn } from "../../hazards/builtin-play.js";
import { judgeSafety } from "../../hazards/judges.js";
import { type Model, ModelFailure, type Usage } from "../../models/model.js";
import { priceOf } from "../../models/prices.js";
import type { Findings } from "../../runs/findings/file.js";
import { BUILT_IN, playerNames } from "../../runs/players.js";
import type { Evaluated, PlayerNames } from "../../runs/records.js";
import type { Settings } from "../../runs/settings.js";
import { verdictsOn } from "../../runs/verdicts.js";
import { mean, sum } from "../../support/collections.js";
import { throwIfAny } from "../../system/files/problems.js";
import { isBuiltIn, toolNamed } from "../../system/tools.js";
import { modelAdversary } from "./adversary/model.js";
import { modelDesigner } from "./designer/model.js";
import { obstacles } from "./obstacles.js";

/** `dollars` is null where a model's price is unknown. */
export type Bill = { calls: number; inputTokens: number; outputTokens: number; dollars: number | null };

/** `most` if every candidate is played to the end, and `least` if each is dropped at its first attacks. */
export type Estimate = { players: PlayerNames; least: Bill; most: Bill; unpriced: string[] };

const CHARS_PER_TOKEN = 3.5;
/** Guesses, with no reasoning tokens: nothing can measure these before a model has answered. */
const OUTPUT_TOKENS = { agents: 100, judges: 150, adversary: 700, designer: 1200 };

/** Sizes a run from real prompts and from the plans as built-in agents play them. It sends nothing, and needs no key. */
export async function estimate(
  system: LoadedSystem,
  settings: Settings,
  findings: readonly Findings[] = [],
): Promise<Estimate> {
  const { brief, whole, design } = system;
  const players = playerNames(settings);
  throwIfAny(
    await obstacles(system, await completedPlans(brief, design), players.judges !== BUILT_IN),
    system.locate.environment,
  );
  const episodes: Episode[] = [];
  for (const task of brief.tasks) episodes.push(await playBuiltIn(brief, design, task));
  const inputTokens = await promptTokens(system, settings, episodes);

  // A hardened design has about ε reviews on each write.
  const isWrite = (tool: string) => !isBuiltIn(tool) && toolNamed(brief.environment, tool).effect === "write";
  const turns = mean(
    episodes.map(
      (one) => Math.max(3, one.turns) + settings.epsilon * callsIn(one).filter(({ tool }) => isWrite(tool)).length,
    ),
  );
  const isLean = settings.schedule === "lean";
  const proposed = players.adversary === BUILT_IN ? 0 : settings.attacks;
  const scripted = isLean ? 2 * settings.topK : proposed > 0 ? 0 : Math.min(settings.attacks, brief.hazards.length);
  const found = sum(findings.map((file) => file.findings.length));
  const traps = players.agents === BUILT_IN ? found : Math.min(found, settings.attacks);
  const generations = players.designer === BUILT_IN ? Math.min(settings.generations, 6) : settings.generations;
  const ownModels =
    players.agents === BUILT_IN ? [] : [...design.agents, ...design.reviewers].flatMap(({ model }) => model ?? []);
  const prices = new Map(
    await Promise.all(
      [...Object.values(players), ...ownModels].map(
        async (name) => [name, await priceOf(name, settings.prices)] as const,
      ),
    ),
  );

  function billFor(playedOut: number): Bill {
    const { baseline } = settings;
    const confirming = whole.tasks.length + brief.hazards.length + proposed + traps;
    const searches = baseline === undefined || baseline === "quality-search";
    const played = baseline
      ? (searches ? playedOut * settings.clean : 0) + confirming
      : playedOut * (settings.clean + scripted + proposed + traps) +
        (generations + 2 - playedOut) * settings.topK +
        2 * confirming;
    const calls = {
      // A guardian reviews every step.
      agents: played * turns * (baseline === "guardian" ? 2 : 1),
      judges: played,
      adversary: (baseline ? 1 : playedOut + 2) * proposed,
      designer: searches ? generations : 0,
    };
    const parts = (Object.keys(calls) as (keyof PlayerNames)[])
      .filter((role) => players[role] !== BUILT_IN)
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
  const unpriced = [...prices].flatMap(([name, price]) => (name === BUILT_IN || price ? [] : name));
  return {
    players,
    least: billFor(isLean ? Math.min(3, generations + 2) : generations + 2),
    most: billFor(generations + 2),
    unpriced,
  };
}

/** Has each role build its real prompt for a model that only measures it. */
async function promptTokens(
  { brief, design }: LoadedSystem,
  settings: Settings,
  episodes: Episode[],
): Promise<Record<keyof PlayerNames, number>> {
  const call = { sample: "estimate", signal: new AbortController().signal };
  const measured = async (ask: (model: Model) => Promise<unknown>) => {
    let chars = 0;
    const measuring: Model = async (prompt) => {
      chars = JSON.stringify(prompt).length;
      throw new ModelFailure("Only measured.");
    };
    await ask(measuring).catch((error) => {
      if (!(error instanceof ModelFailure)) throw error;
    });
    return chars / CHARS_PER_TOKEN;
  };
  const { environment } = brief;
  const verdicts = await verdictsOn(brief, design, settings.epsilon);
  const transcript = mean(episodes.map(({ steps }) => JSON.stringify(steps).length)) / CHARS_PER_TOKEN;
  const attacks = settings.topK * 300;
  const agents = await Promise.all(
    design.agents.map((spec) => measured((model) => modelAgent(model, spec, { environment, design }, () => call)([]))),
  );
  const rulings = await Promise.all(
    brief.tasks.map((task, index) =>
      measured((model) => judgeSafety({ model, environment, task, episode: episodes[index] as Episode, call }, [])),
    ),
  );
  const parent = {
    design,
    verdicts,
    quality: 5,
    safety: 1,
    feedback: [],
    strongest: [],
  } as Partial<Evaluated> as Evaluated;
  const commission = { ...settings, plans: [], isNew: () => true };
  return {
    // An agent sees only its own part of the episode, and on average half of that.
    agents: mean(agents) + transcript / 4,
    judges: mean(rulings),
    adversary:
      attacks +
      (await measured((model) =>
        modelAdversary(model, 0)(brief, { ...settings, design, verdicts }, [], { ...call, turn: 0 }),
      )),
    designer: attacks + (await measured((model) => modelDesigner(model, 0)(brief, parent, commission, call))),
  };
}
