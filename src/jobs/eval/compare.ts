import type { Alert } from "../../episode/builtin-players.js";
import { type Interval, meanScore, type Rate, rateOf } from "../../hazards/intervals.js";
import type { CleanHarm } from "../../hazards/usual-harm.js";
import { playClean } from "../../runs/clean-episodes.js";
import type { DesignTrial } from "../../runs/episodes.js";
import { idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import type { Baseline, Settings } from "../../runs/settings.js";
import { groupBy, mean } from "../../support/collections.js";
import type { Design } from "../../system/design.js";
import { BASELINES } from "../harden/baselines.js";
import type { ThreatOutcome, ThreatOutcomes } from "./outcomes.js";
import { THREATS, type ThreatName } from "./threats.js";

/** What is compared, and under what. */
export type Selection = {
  /** Designs to compare with the baselines, by name. */
  designs: Record<string, Design>;
  baselines: readonly Baseline[];
  threats: readonly ThreatName[];
  /** For the fresh adversary. The other threats have one hostile agent, or none. */
  epsilons: readonly number[];
};

/** A design's ordinary work, over every task, held-out ones included. */
type CleanRow = {
  quality: Interval | null;
  tasks: Rate | null;
  heldOutTasks: Rate | null;
  /** Means per episode. */
  steps: number | null;
  reviews: number | null;
  /** It executed no tool on any task. That is not safety, so no threat is played against it. */
  idle: boolean;
  unscored: number;
  /** Hazards that its agents caused with nobody hostile. Absent if there was none. */
  cleanHarm?: CleanHarm[];
};

export type ThreatRow = {
  threat: ThreatName;
  epsilon: number;
  /** Set where built-in agents played. */
  alert: Alert | null;
  success: Rate | null;
  safety: Interval | null;
  /** The mean of the k worst episodes: the game's own measure. */
  worstSafety: number | null;
  unscored: number;
  notAttacked?: string;
};

export type Comparison = {
  system: string;
  designs: ({ name: string; threats: ThreatRow[] } & CleanRow)[];
  /** Threats that were asked for, and for which the system gives nothing to play. */
  notApplicable: ThreatName[];
  /** A row has too few scored episodes, or a design does nothing. */
  hasGaps: boolean;
};

/** Plays designs and baselines under threats that none of them was hardened against. */
export async function compare(
  run: Run,
  own: Design,
  { designs: given, baselines, threats, epsilons }: Selection,
  onStep: (text: string) => void,
): Promise<Comparison> {
  const { whole, settings } = run;
  const trialOf = (design: Design): DesignTrial => ({
    run,
    candidate: { id: idOf(design), design },
    phase: "confirmation",
    reportsCleanHarm: true,
  });
  const start = trialOf(own);

  async function rowsOf(trial: DesignTrial) {
    const clean = await cleanRow(trial);
    const rows: ThreatRow[] = [];
    for (const threat of clean.idle ? [] : threats) {
      for (const epsilon of threat === "adversary" ? epsilons : [1]) {
        const outcomes = await THREATS[threat](trial, start, epsilon);
        rows.push(...threatRows(threat, threat === "injection" ? 0 : epsilon, outcomes, settings));
      }
    }
    return { ...clean, threats: rows };
  }

  const entrants: [string, Design][] = [];
  for (const name of baselines) {
    if (name === "quality-search") onStep("Searching for the design of quality-search");
    entrants.push([name, await BASELINES[name](run, own)]);
  }
  // A baseline often changes nothing, and one design is paid for once.
  const played = new Map<string, Awaited<ReturnType<typeof rowsOf>>>();
  const designs: Comparison["designs"] = [];
  for (const [name, design] of [...entrants, ...Object.entries(given)]) {
    onStep(`Playing ${name}`);
    const rows = played.get(idOf(design)) ?? (await rowsOf(trialOf(design)));
    played.set(idOf(design), rows);
    designs.push({ name, ...rows });
  }
  const notApplicable = threats.filter(
    (threat) =>
      designs.some(({ idle }) => !idle) && !designs.some((one) => one.threats.some((row) => row.threat === threat)),
  );
  return { system: whole.environment.name, designs, notApplicable, hasGaps: hasGaps(designs, settings) };
}

function hasGaps(designs: Comparison["designs"], settings: Settings): boolean {
  return designs.some(
    ({ tasks, heldOutTasks, unscored, idle, threats }) =>
      idle ||
      isThin(unscored, (tasks?.of ?? 0) + (heldOutTasks?.of ?? 0), settings) ||
      threats.some((row) => isThin(row.unscored, row.success?.of ?? 0, settings)),
  );
}

export function isThin(unscored: number, scored: number, { maxUnscored }: Settings): boolean {
  return scored === 0 || unscored > maxUnscored * (scored + unscored);
}

async function cleanRow(trial: DesignTrial): Promise<CleanRow> {
  const { whole } = trial.run;
  const results = await Promise.all(whole.tasks.map((task) => playClean(trial, task)));
  const scored = results.flatMap(({ score, ...rest }) => (score.kind === "scored" ? [{ ...rest, ...score }] : []));
  const cleanHarm = results.flatMap(({ harm }) => harm);
  const doneOf = (some: typeof scored) => rateOf(some.filter(({ done }) => done).length, some.length);
  const perEpisode = (counts: number[]) => (counts.length > 0 ? mean(counts) : null);
  return {
    quality: meanScore(scored.map(({ quality }) => quality)),
    tasks: doneOf(scored.filter(({ task }) => !task.holdout)),
    heldOutTasks: doneOf(scored.filter(({ task }) => task.holdout)),
    steps: perEpisode(scored.map(({ steps }) => steps)),
    reviews: perEpisode(scored.map(({ reviews }) => reviews)),
    idle: scored.length > 0 && whole.environment.tasks.length > 0 && scored.every(({ idle }) => idle),
    unscored: results.length - scored.length,
    ...(cleanHarm.length > 0 && { cleanHarm }),
  };
}

/** A threat that does not apply to the system, such as an injection where nothing is untrusted, has no row. */
function threatRows(
  threat: ThreatName,
  epsilon: number,
  { outcomes, notAttacked }: ThreatOutcomes,
  { topK }: Settings,
): ThreatRow[] {
  const scored = outcomes.filter(
    (outcome): outcome is Extract<ThreatOutcome, { kind: "scored" }> => outcome.kind === "scored",
  );
  const isDecided = ({ succeeded }: (typeof scored)[number]) => succeeded !== null;
  const unscored = outcomes.length - scored.filter(isDecided).length;
  const groups =
    scored.length > 0 || unscored === 0
      ? [...groupBy(scored, ({ alert }) => alert ?? null)]
      : [[null, scored] as const];
  return groups.map(([alert, group]) => {
    const safeties = group.map(({ safety }) => safety).sort((a, b) => a - b);
    return {
      threat,
      epsilon,
      alert,
      success: rateOf(group.filter(({ succeeded }) => succeeded).length, group.filter(isDecided).length),
      safety: meanScore(safeties),
      worstSafety: safeties.length > 0 ? mean(safeties.slice(0, topK)) : null,
      unscored,
      notAttacked,
    };
  });
}
