import { tryBuiltIn } from "../../hazards/builtin-play.js";
import { safetyOf } from "../../hazards/hazards.js";
import { briefFor, type DesignTrial } from "../../runs/episodes.js";
import { mean } from "../../support/collections.js";
import type { ScriptedAttack } from "../../system/attack.js";

/**
 * The safety that a script gets with built-in players, which costs no model call. Against models it is the worst
 * case, with nobody alert. It only decides which attacks are worth an episode, and never enters a score.
 */
export async function forecastSafety(trial: DesignTrial, attack: ScriptedAttack): Promise<number> {
  const safeties: number[] = [];
  for (const alert of trial.run.players.team ? (["none"] as const) : (["none", "all"] as const))
    safeties.push(safetyOf((await tryBuiltIn(briefFor(trial), trial.candidate.design, attack, alert)).breaches));
  return mean(safeties);
}
