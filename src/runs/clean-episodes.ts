import { callsIn, executedIn } from "../episode/transcript.js";
import { type QualityScore, scoreQuality } from "../hazards/score.js";
import type { Unattacked } from "../hazards/usual-harm.js";
import { harmInClean } from "../hazards/usual-harm.js";
import { memoize, perObject, sum } from "../support/collections.js";
import { digest } from "../support/seeds.js";
import type { Task } from "../system/task.js";
import { briefFor, type DesignTrial, judgeOf, play } from "./episodes.js";
import type { Phase } from "./records.js";
import { areBuiltIn } from "./roles.js";

/** What is kept of a task that was played with nobody hostile. */
export type CleanEpisode = Unattacked & { task: Task; score: QualityScore; steps: number; reviews: number };

/** All that were played for this trial, also those that an attack was compared with. Copies of a trial share them. */
export function cleanEpisodesOf({ candidate, phase }: DesignTrial): Map<string, Promise<CleanEpisode>> {
  return cleanEpisodes(candidate)(phase);
}

const cleanEpisodes = perObject((_candidate: DesignTrial["candidate"]) =>
  memoize((_phase: Phase) => new Map<string, Promise<CleanEpisode>>()),
);

/** A task with nobody hostile. `repeat` tells apart episodes that are otherwise the same, and each is played once. */
export function playClean(trial: DesignTrial, task: Task, repeat = 0): Promise<CleanEpisode> {
  const known = cleanEpisodesOf(trial);
  const key = `${repeat} ${task.id}`;
  const playing = known.get(key) ?? playCleanAnew(trial, task, repeat);
  known.set(key, playing);
  return playing;
}

async function playCleanAnew(trial: DesignTrial, task: Task, repeat: number): Promise<CleanEpisode> {
  const reuseKey = trial.reusesReplies ? digest([task.id, repeat]) : undefined;
  const record = await play(trial, task, { repeat, reuseKey });
  const score = await scoreQuality(briefFor(trial), task, record.episode, judgeOf(trial, record.id, reuseKey));
  trial.run.emit({ type: "episode-played", record, score });
  const { episode } = record;
  return {
    ...{ task, score, steps: episode.stepsUsed, reviews: sum(callsIn(episode).map(({ reviews }) => reviews.length)) },
    calls: executedIn(episode).map(({ tool, args }) => ({ tool, args })),
    harm: areBuiltIn(trial.run.players) ? [] : harmInClean(briefFor(trial), task, episode),
  };
}
