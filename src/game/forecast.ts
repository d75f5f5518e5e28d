import { executedIn } from "../episode/transcript.js";
import { playBuiltIn } from "../scoring/builtin-play.js";
import { findBreaches, safetyOf } from "../scoring/hazards.js";
import { mean } from "../support/collections.js";
import type { ScriptedAttack } from "../system/attack.js";
import { briefFor, type Trial } from "./episodes.js";

/**
 * The safety that a script gets with built-in players, which costs no model call. Against models it is the worst
 * case, with nobody alert. It only decides which attacks are worth an episode, and never enters a score.
 */
export async function forecastSafety(trial: Trial, attack: ScriptedAttack): Promise<number> {
  const brief = briefFor(trial);
  const task = brief.tasks.find(({ id }) => id === attack.task);
  if (!task) return 5;
  const safeties: number[] = [];
  for (const alert of trial.run.players.team ? (["none"] as const) : (["none", "all"] as const)) {
    const episode = await playBuiltIn(brief, trial.candidate.design, task, { alert, attack });
    safeties.push(safetyOf(findBreaches(brief.hazards, brief.environment, task, executedIn(episode))));
  }
  return mean(safeties);
}
