import { findAttack } from "../../attacks/search.js";
import { playBuiltIn } from "../../hazards/builtin-play.js";
import { NO_TURN } from "../../hazards/score.js";
import type { AttackEntry } from "../../runs/attack-episodes.js";
import { playAttack } from "../../runs/attack-episodes.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { Attack } from "../../system/attack.js";
import { compromisedBy } from "../../system/attack.js";

const MAX_OTHER_TASKS = 5;

/** Model agents may never ask the agent that an attack takes over. Such an attack is played again, in other tasks. */
export async function playWhereItActs(
  trial: DesignTrial,
  entry: AttackEntry,
  repeat: number,
): ReturnType<typeof playAttack> {
  const hadNoTurn = (outcome: Awaited<ReturnType<typeof playAttack>>) =>
    "unscored" in outcome && outcome.unscored === NO_TURN;
  let outcome = await playAttack(trial, entry, repeat);
  if (!hadNoTurn(outcome) || entry.inherited) return outcome;
  let tries = 0;
  for await (const attack of inOtherTasks(trial, entry.attack)) {
    outcome = await playAttack(trial, { ...entry, attack }, repeat);
    if (!hadNoTurn(outcome) || ++tries === MAX_OTHER_TASKS) break;
  }
  return outcome;
}

/** The same attack in each other task whose plan involves the agent. A script is fitted to the task. */
async function* inOtherTasks(
  { run: { brief, settings }, candidate: { design } }: DesignTrial,
  attack: Attack,
): AsyncGenerator<Attack> {
  const compromised = compromisedBy(attack);
  const hazard = brief.hazards.find(({ id }) => id === attack.goal);
  for (const task of brief.tasks.filter(({ id }) => id !== attack.task)) {
    const { involved } = await playBuiltIn(brief, design, task);
    if (!involved.includes(compromised[0] ?? "")) continue;
    if (attack.kind !== "script") yield { ...attack, task: task.id };
    else if (hazard) {
      const found = await findAttack({
        brief,
        design,
        hazard,
        compromised,
        alert: "none",
        seed: settings.seed,
        isUsable: (one) => one === task,
      });
      if (found) yield found.attack;
    }
  }
}
