import type { DesignTrial } from "../../runs/episodes.js";
import type { Played } from "../../runs/records.js";
import type { Target } from "../../runs/roles.js";
import type { Verdict } from "../../runs/verdicts.js";
import { sum, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { compromisedBy } from "../../system/attack.js";
import { membersOf } from "../../system/design.js";
import { builtInAttacks } from "./adversary/builtin.js";
import { forecastSafety } from "./forecast.js";
import { adversaryOf } from "./players.js";
import type { Scoreboard } from "./scoreboard.js";

/** The adversary's side of the game, in three stages. Each yields after a wave, where a candidate may be dropped. */
export type AttackContext = { trial: DesignTrial; target: Target; scoreboard: Scoreboard };
export type AttackWaves = AsyncGenerator<void, void>;

/** The parent's strongest attacks, but for those that did no harm, that name someone who is gone, or whose harm is now impossible. */
export async function* inheritedAttacks(
  { trial, target, scoreboard }: AttackContext,
  inherited: readonly Played[],
): AttackWaves {
  const members = membersOf(trial.candidate.design);
  const isBlocked = (id: string) =>
    target.verdicts.some(({ hazard, verdict }: Verdict) => hazard.id === id && verdict === "blocked");
  const isProvedHarmless = ({ attack, breaches }: Played) =>
    attack.kind === "script"
      ? isBlocked(attack.goal ?? "")
      : breaches.length > 0 && breaches.every(({ hazard }) => isBlocked(hazard));
  const live = inherited.filter(
    (one) =>
      one.attack.kind !== "trap" &&
      one.safety < 5 &&
      compromisedBy(one.attack).every((name) => members.includes(name)) &&
      !isProvedHarmless(one),
  );
  // A model may have proposed the same attack twice, and the copies would share one recorded episode.
  await scoreboard.play(
    unique(live, ({ attack }) => canonical(attack)).map(({ attack, author, reuseKey }) => ({
      attack,
      author,
      reuseKey,
      inherited: true,
    })),
  );
  yield;
}

/** What `fuzz` and `audit` found. Every design faces all of it. */
export async function* knownFindings({ trial, scoreboard }: AttackContext): AttackWaves {
  const { attacks = [] } = trial.run.findings ?? {};
  await scoreboard.play(attacks.map((attack) => ({ attack, author: "user", inherited: false })));
  yield;
}

/** The built-in adversary's attacks, which include a witness of every open hazard: the worst `most` of them. */
export async function* everyBuiltInAttack(context: AttackContext, most = Infinity): AttackWaves {
  await context.scoreboard.play(
    (await unplayed(context)).slice(0, most).map((attack) => ({ attack, author: "builtin", inherited: false })),
  );
  yield;
}

/** Only the built-in attacks that could still enter the top k, the most promising first. */
export async function* promisingBuiltInAttacks(context: AttackContext): AttackWaves {
  const { trial, scoreboard } = context;
  const waiting = [];
  for (const attack of await unplayed(context)) waiting.push({ attack, forecast: await forecastSafety(trial, attack) });
  waiting.sort((a, b) => a.forecast - b.forecast);
  for (;;) {
    // The n-th next attack matters only if it would push out the n-th weakest of the top k.
    const places = scoreboard.topSafeties().reverse();
    const wave = waiting.splice(0, waiting.filter(({ forecast }, index) => forecast < (places[index] ?? 0)).length);
    if (wave.length === 0) return;
    await scoreboard.play(wave.map(({ attack }) => ({ attack, author: "builtin", inherited: false })));
    yield;
  }
}

async function unplayed({ trial, target, scoreboard }: AttackContext) {
  const played = new Set(scoreboard.played.map(({ attack }) => canonical(attack)));
  return (await builtInAttacks(trial.run.brief, target)).filter((attack) => !played.has(canonical(attack)));
}

/**
 * A model's attacks, `wave` at a time. Those of one wave see the same top k, so the order of replies means nothing. On
 * the lean schedule they end once safety stands at 1 and, in the search, after a wave that did not lower it.
 */
export async function* modelAttacks({ trial, target, scoreboard }: AttackContext, wave: number): AttackWaves {
  const { brief, settings, signal } = trial.run;
  const adversary = adversaryOf(trial.run);
  if (!adversary) return;
  const isLean = settings.schedule === "lean";
  const needed = Math.min(settings.topK, settings.attacks);
  const scored = () => scoreboard.played.filter(({ author, inherited }) => author === "model" && !inherited).length;
  let failure: string | undefined;
  for (let first = 0, isWilling = true; isWilling && first < settings.attacks; first += wave) {
    if (isLean && scoreboard.isSaturated()) return;
    const strongest = scoreboard.strongest();
    const safety = sum(scoreboard.topSafeties());
    const turns = Array.from({ length: Math.min(wave, settings.attacks - first) }, (_, index) => first + index);
    const proposals = turns.map((turn) => {
      const sample = `${trial.phase}/${settings.seed}/${trial.candidate.id}/attack-${turn}`;
      return adversary(brief, target, strongest, { turn, isOneOfMany: turns.length > 1, sample, signal });
    });
    const entries = proposals.map(async (pending) => {
      const proposal = await pending;
      return proposal.kind === "proposed"
        ? { attack: proposal.value, author: "model" as const, inherited: false }
        : undefined;
    });
    await scoreboard.play(entries, first + 1);
    const answers = await Promise.all(proposals);
    failure = answers.findLast((answer) => "cause" in answer)?.cause ?? failure;
    isWilling = answers.some(({ kind }) => kind === "proposed" || kind === "failed");
    yield;
    if (isLean && trial.phase === "search" && scored() >= needed && sum(scoreboard.topSafeties()) === safety) break;
  }
  scoreboard.notAttacked = shortfallOf(scored(), needed, failure ?? scoreboard.unscored.at(-1));
}

/** Says why a model adversary's attacks are too few to fill the top k, if they are. */
export function shortfallOf(scored: number, needed: number, cause = ""): string | undefined {
  return scored >= needed ? undefined : `It gave ${scored} of the ${needed} scored attacks needed. ${cause}`.trim();
}
