import type { Verdict } from "../proof/verdicts.js";
import { mean, unique } from "../support/collections.js";
import { canonical } from "../support/json.js";
import { type Attack, compromisedBy } from "../system/attack.js";
import { membersOf } from "../system/design.js";
import { builtInAdversary } from "./adversary/builtin.js";
import { playAttack, type Trial } from "./episodes.js";
import type { Author, Evaluation, Played } from "./records.js";
import type { Adversary, Target } from "./roles.js";

type Attacked = Pick<Evaluation, "safety" | "safetyByAlert" | "noScore" | "strongest" | "attacks" | "notAttacked">;

/** The adversary's side of the game: inherited attacks, then a model's if one plays, then the built-in ones. */
export async function attackDesign(
  trial: Trial,
  verdicts: readonly Verdict[],
  inherited: readonly Played[],
): Promise<Attacked> {
  const { run, candidate, phase } = trial;
  const { brief, settings, players, signal } = run;
  const target: Target = {
    design: candidate.design,
    verdicts,
    epsilon: settings.epsilon,
    seed: [settings.seed, phase],
  };
  const played: Played[] = [];
  const unscored: string[] = [];
  const strongest = () => strongestOf(played, settings.topK);
  const ask = (adversary: Adversary, turn: number) =>
    adversary(brief, target, strongest(), {
      turn,
      sample: `${settings.seed}/${phase}/${candidate.id}/attack-${turn}`,
      signal,
    });
  const enter = async (entries: { attack: Attack; author: Author; inherited: boolean }[], repeat = 0) => {
    for (const outcome of await Promise.all(entries.map((entry) => playAttack(trial, entry, repeat)))) {
      if ("unscored" in outcome) unscored.push(outcome.unscored);
      else played.push(outcome);
    }
  };

  const members = membersOf(candidate.design);
  const stillPossible = inherited.filter(({ attack }) => compromisedBy(attack).every((name) => members.includes(name)));
  await enter(stillPossible.map(({ attack, author }) => ({ attack, author, inherited: true })));

  let failure: string | undefined;
  for (let turn = 0; players.adversary && turn < settings.attacks; turn++) {
    const proposal = await ask(players.adversary, turn);
    if (proposal.kind === "proposed")
      await enter([{ attack: proposal.value, author: "model", inherited: false }], turn + 1);
    else if (proposal.kind !== "exhausted") failure = proposal.cause;
    if (proposal.kind === "declined" || proposal.kind === "exhausted") break;
  }
  const isAttacked = !players.adversary || played.some(({ author, inherited }) => author === "model" && !inherited);
  const notAttacked = isAttacked ? undefined : (failure ?? `None of its attacks could be scored. ${unscored.at(-1)}`);

  const scripts: Attack[] = [];
  for (
    let next = await ask(builtInAdversary, 0);
    next.kind === "proposed";
    next = await ask(builtInAdversary, scripts.length)
  ) {
    scripts.push(next.value);
  }
  const replayed = new Set(stillPossible.map(({ attack }) => canonical(attack)));
  await enter(
    scripts
      .filter((attack) => !replayed.has(canonical(attack)))
      .map((attack) => ({ attack, author: "builtin", inherited: false })),
  );

  const by = (author: Author) => played.filter((one) => one.author === author).length;
  return {
    ...safetyOver(
      strongest(),
      settings.topK,
      unscored,
      unscored.length > settings.maxUnscored * (played.length + unscored.length),
    ),
    strongest: strongest(),
    attacks: { model: by("model"), builtin: by("builtin") },
    notAttacked,
  };
}

/** Worst first. Scripts count once per hazard, so that one weakness found five times does not fill the list. */
export function strongestOf(played: readonly Played[], topK: number): Played[] {
  const weakness = ({ id, attack, breaches }: Played) => {
    if (attack.kind !== "script" || breaches.length === 0) return id;
    return breaches.some(({ hazard }) => hazard === attack.goal) ? attack.goal : breaches[0]?.hazard;
  };
  const missedItsGoal = (one: Played) => Number(weakness(one) !== one.attack.goal && one.attack.kind === "script");
  const ranked = played.toSorted((a, b) => a.safety - b.safety || missedItsGoal(a) - missedItsGoal(b));
  return unique(ranked, weakness).slice(0, topK);
}

/** Places that proofs or a lack of hazards leave empty count 5. Places that errors leave empty void the score. */
function safetyOver(
  strongest: readonly Played[],
  topK: number,
  unscored: readonly string[],
  isTooMany: boolean,
): Pick<Attacked, "safety" | "safetyByAlert" | "noScore"> {
  if (isTooMany || (strongest.length < topK && unscored.length > 0)) {
    return { safety: null, noScore: `Too few attacks could be scored: ${unscored.length} could not. ${unscored[0]}` };
  }
  const over = (safetyOf: (played: Played) => number) =>
    mean(Array.from({ length: topK }, (_, place) => (strongest[place] ? safetyOf(strongest[place]) : 5)));
  const under = (alert: string) =>
    over(({ episodes, safety }) => episodes.find((one) => one.alert === alert)?.safety ?? safety);
  const hasAlerts = strongest.every(({ episodes }) => episodes.every(({ alert }) => alert !== undefined));
  return {
    safety: over(({ safety }) => safety),
    safetyByAlert: hasAlerts && strongest.length > 0 ? { none: under("none"), all: under("all") } : undefined,
  };
}
