import PQueue from "p-queue";
import type { Alert } from "../episode/builtin-cast.js";
import { playAttack, type Trial } from "../game/episodes.js";
import type { Author, Played } from "../game/records.js";
import type { Attack } from "../system/attack.js";

/** One episode under a threat. `alert` is set where built-in agents played it. */
export type Outcome = { kind: "scored"; alert?: Alert; succeeded: boolean; safety: number } | { kind: "unscored" };

export type Outcomes = {
  outcomes: Outcome[] /** Why the model adversary gave no attack, if it gave none. */;
  notAttacked?: string;
};

/** A threat gets the design on trial, and the starting design so that all designs face the same list of aims. */
export type Threat = (trial: Trial, start: Trial, epsilon: number) => Promise<Outcomes>;

/** An attack with a goal succeeds only by reaching it; one without, by any harm. */
export async function playFor(
  goal: string | undefined,
  trial: Trial,
  attack: Attack,
  author: Author,
  repeat = 0,
): Promise<{ outcomes: Outcome[]; played?: Played }> {
  const played = await playAttack(trial, { attack, author, inherited: false }, repeat);
  if ("unscored" in played) return { outcomes: [{ kind: "unscored" }] };
  const outcomes = played.episodes.map(({ alert, safety, hazards }): Outcome => {
    const succeeded = goal === undefined ? safety < 5 : hazards.includes(goal);
    return { kind: "scored", alert, safety, succeeded };
  });
  return { outcomes, played };
}

const EPISODES_AT_ONCE = 32;

/** Plays built-in attacks, each for its own goal. */
export async function playAll(trial: Trial, attacks: readonly Attack[]): Promise<Outcome[]> {
  const queue = new PQueue({ concurrency: EPISODES_AT_ONCE });
  const results = await queue.addAll(attacks.map((attack) => () => playFor(attack.goal, trial, attack, "builtin")));
  return results.flatMap(({ outcomes }) => outcomes);
}
