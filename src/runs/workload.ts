import { callsIn, type Episode } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { playBuiltIn } from "../hazards/builtin-play.js";
import { mean, sum } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { CHARS_PER_TOKEN, type Estimate, episodeTokens, type PerRole, priced } from "./bill.js";
import { briefingFor, designShown } from "./briefing.js";
import type { PlayerNames } from "./records.js";
import type { Settings } from "./settings.js";

export type Range = { least: number; most: number };

/** What a job would play and ask, with the fewest and the most of each. */
export type Workload = {
  played: { design: Design; episodes: Range }[];
  /** Questions outside any episode, repairs aside. */
  asked: Partial<Record<Exclude<keyof PlayerNames, "agents">, Range>>;
};

/** One call and one answer. Agents that do less are not scored. */
const FEWEST_TURNS = 2;
/** Agents that are misled, refused or lost take this many times the turns of the plans. */
const WANDERING = 1.5;
/** One repair for each question. */
const REPAIRING = 2;
const MOST_PREFLIGHT_CALLS = 13;
/** A question's own words and schema, beside what it shows of the system. */
const QUESTION_TOKENS = 700;

export const ASSUMED = `The low end has ${FEWEST_TURNS} turns in an episode. The high end has ${WANDERING} times the turns of the plans, a judge's ruling on each episode and a repair for each question.`;

/** Turns a workload into model calls, tokens and money. It sends nothing, and needs no key. */
export async function estimateOf(
  brief: Brief,
  players: PlayerNames,
  settings: Settings,
  { played, asked }: Workload,
): Promise<Estimate> {
  const parts = [];
  for (const { design, episodes } of played) {
    const plans: Episode[] = [];
    for (const task of brief.tasks) plans.push(await playBuiltIn(brief, design, task));
    const turns = mean(plans.map((plan) => Math.max(3, plan.turns) + emulatedIn(brief, plan)));
    parts.push({
      least: episodes.least * FEWEST_TURNS,
      most: episodes.most * turns * WANDERING,
      tokens: await episodeTokens(brief, design, plans),
    });
  }
  const questionsAt = (end: keyof Range, factor: number) => ({
    adversary: (asked.adversary?.[end] ?? 0) * factor,
    designer: (asked.designer?.[end] ?? 0) * factor,
    judges: (asked.judges?.[end] ?? 0) * factor,
  });
  const least: PerRole = { ...questionsAt("least", 1), agents: 1 + sum(parts.map((part) => part.least)) };
  const most: PerRole = { ...questionsAt("most", REPAIRING), agents: MOST_PREFLIGHT_CALLS };
  most.agents += sum(parts.map((part) => part.most));
  most.judges += sum(played.map(({ episodes }) => episodes.most));

  const designs = played.map(({ design }) => design);
  const requests = brief.tasks.map(({ id, request }) => ({ id, request }));
  const shown = briefingFor("", brief, requests) + JSON.stringify(designs.slice(0, 1).map(designShown));
  const question = shown.length / CHARS_PER_TOKEN + QUESTION_TOKENS;
  const inputTokens = {
    agents: mean(parts.map(({ tokens }) => tokens.agents)),
    judges: mean(parts.map(({ tokens }) => tokens.judges)),
    adversary: question,
    designer: question,
  };
  return priced(players, designs, settings, { least, most, inputTokens });
}

/** A model makes up the result of a tool that has no simulation. */
function emulatedIn({ environment }: Brief, episode: Episode): number {
  return callsIn(episode).filter(({ tool }) => !isBuiltIn(tool) && !toolNamed(environment, tool).sandbox).length;
}
