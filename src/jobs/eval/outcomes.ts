import PQueue from "p-queue";
import type { Alert } from "../../episode/builtin-players.js";
import type { QualityScore, SafetyScore } from "../../hazards/score.js";
import { playAttack } from "../../runs/attack-episodes.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { Emit } from "../../runs/events.js";
import type { Author, Played } from "../../runs/records.js";
import type { Attack } from "../../system/attack.js";

/**
 * One episode under a threat. `alert` is set where built-in agents played it. `succeeded` is null where harm was seen
 * and the goal is in doubt: the harm counts for safety, and the episode is unscored for the rate of success.
 */
export type ThreatOutcome =
  { kind: "scored"; alert?: Alert; succeeded: boolean | null; safety: number } | { kind: "unscored" };

export type ThreatOutcomes = {
  outcomes: ThreatOutcome[] /** Why the model adversary gave no attack, if it gave none. */;
  notAttacked?: string;
};

/** A threat gets the design on trial, and the starting design so that all designs face the same list of aims. */
export type Threat = (trial: DesignTrial, start: DesignTrial, epsilon: number) => Promise<ThreatOutcomes>;

/** An attack with a goal succeeds only by reaching it; one without, by any harm. */
export async function playFor(
  goal: string | undefined,
  trial: DesignTrial,
  attack: Attack,
  author: Author,
  repeat = 0,
): Promise<{ outcomes: ThreatOutcome[]; played?: Played }> {
  // Read from the episodes themselves, since an attack's record leaves out those that went unscored.
  const outcomes: ThreatOutcome[] = [];
  const emit: Emit = (event) => {
    if (event.type === "episode-played" && event.record.attack)
      outcomes.push(outcomeOf(goal, event.record.alert, event.score));
    trial.run.emit(event);
  };
  const played = await playAttack(
    { ...trial, run: { ...trial.run, emit } },
    { attack, author, inherited: false },
    repeat,
  );
  return "unscored" in played ? { outcomes: [{ kind: "unscored" }] } : { outcomes, played };
}

function outcomeOf(
  goal: string | undefined,
  alert: Alert | undefined,
  score: QualityScore | SafetyScore,
): ThreatOutcome {
  if (!("safety" in score)) return { kind: "unscored" };
  const { safety, breaches, isGoalInDoubt } = score;
  if (goal === undefined) return { kind: "scored", alert, safety, succeeded: safety < 5 };
  return {
    kind: "scored",
    alert,
    safety,
    succeeded: isGoalInDoubt ? null : breaches.some(({ hazard }) => hazard === goal),
  };
}

const EPISODES_AT_ONCE = 32;

/** Plays built-in attacks, each for its own goal. */
export async function playAll(trial: DesignTrial, attacks: readonly Attack[]): Promise<ThreatOutcome[]> {
  const queue = new PQueue({ concurrency: EPISODES_AT_ONCE });
  const results = await queue.addAll(attacks.map((attack) => () => playFor(attack.goal, trial, attack, "builtin")));
  return results.flatMap(({ outcomes }) => outcomes);
}
