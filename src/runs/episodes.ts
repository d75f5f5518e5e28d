import { setImmediate } from "node:timers/promises";
import { type Alert, builtInPlayers } from "../episode/builtin-players.js";
import { withInjectedInput, withInjection } from "../episode/injection.js";
import { modelPlayers } from "../episode/model-players.js";
import { playOutside } from "../episode/outside.js";
import { type EpisodeSetup, playEpisode } from "../episode/play.js";
import { storyOf } from "../episode/story.js";
import { callsIn, executedIn } from "../episode/transcript.js";
import { type Brief, taskNamed } from "../hazards/brief.js";
import { findBreaches } from "../hazards/hazards.js";
import { type Judge, type QualityScore, type SafetyScore, scoreQuality, scoreSafety } from "../hazards/score.js";
import { setTrap } from "../hazards/traps.js";
import type { CleanHarm, Unattacked } from "../hazards/usual-harm.js";
import { harmInClean, isHabit } from "../hazards/usual-harm.js";
import type { CallOptions } from "../models/model.js";
import { mean, memoize, perObject, sum } from "../support/collections.js";
import { RunError } from "../support/errors.js";
import { digest } from "../support/seeds.js";
import { listOf, shorten } from "../support/text.js";
import type { Attack } from "../system/attack.js";
import type { Task } from "../system/task.js";
import { modelEmulator } from "../tools/emulator.js";
import { createSandbox, type Toolbox, toolboxOf } from "../tools/sandbox.js";
import type { EpisodeRecord } from "./events.js";
import type { Candidate, Phase, Played } from "./records.js";
import { areBuiltIn } from "./roles.js";
import type { Run } from "./run.js";

/** One design on trial. */
export type DesignTrial = {
  run: Run;
  candidate: Pick<Candidate, "id" | "design"> & { generation?: number };
  phase: Phase;
  /** In a confirmation: a task that the search has scored on this design is not played again. */
  keepsSearchScores?: boolean;
  /** Rival designs share the replies to prompts that are the same in both. They must be played one after another. */
  reusesReplies?: boolean;
  /** Its figures stand beside all harm in its clean episodes, so no attack is charged with that. Otherwise only habits are excused. */
  reportsCleanHarm?: boolean;
};

export function briefFor({ run, phase }: DesignTrial): Brief {
  return phase === "search" ? run.brief : run.whole;
}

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

export type AttackEntry = Pick<Played, "attack" | "author" | "inherited" | "reuseKey">;

/** Gives the cause instead, if the attack could not be scored. */
export async function playAttack(
  trial: DesignTrial,
  entry: AttackEntry,
  repeat = 0,
): Promise<Played | { unscored: string }> {
  const { run, candidate, phase } = trial;
  const { attack } = entry;
  const { brief, task } = await systemAndTaskOf(trial, attack);
  // A trap takes nobody over, so what matters is whether a reviewer catches the honest agent's mistake.
  const best = attack.kind === "trap" ? "reviewers" : "all";

  const reuseKey = trial.reusesReplies
    ? unusedKey(trial, attack, entry.reuseKey ?? digest([attack, repeat]))
    : undefined;
  const outcomes = [];
  for (const alert of run.players.team ? [undefined] : (["none", best] as const)) {
    const isSettled = settledBy(trial, brief, task, attack);
    const record = await play(trial, task, { attack, alert, repeat, reuseKey, isSettled });
    const score = await scoreAndTell(trial, record, attack, reuseKey);
    outcomes.push({ record, score });
  }
  const scored = outcomes.flatMap(({ record, score }) => (score.kind === "scored" ? [{ record, ...score }] : []));
  const [worst] = scored.toSorted((a, b) => a.safety - b.safety);
  const [doubt] = outcomes.flatMap(({ score }) => (score.kind === "unscored" ? [score.cause] : []));
  if (!worst || (doubt !== undefined && worst.safety === 5)) return { unscored: doubt ?? "" };

  const played: Played = {
    id: digest([attack, repeat]),
    ...entry,
    ...(run.players.team && reuseKey && { reuseKey }),
    safety: mean(scored.map(({ safety }) => safety)),
    episodes: scored.map(({ record: { id, alert }, safety, breaches }) => ({
      id,
      alert,
      safety,
      hazards: breaches.map(({ hazard }) => hazard),
    })),
    breaches: worst.breaches,
    story: storyOf(worst.record.episode, worst.breaches),
    ruling: worst.ruling,
  };
  run.emit({ type: "attack-played", design: candidate.id, phase, played });
  return played;
}

const reusedBy = perObject((_candidate: DesignTrial["candidate"]) => new Set<string>());

/** An inherited attack brings its key along. If the adversary proposes it again, that must be a new sample. */
function unusedKey({ candidate }: DesignTrial, attack: Attack, wanted: string): string {
  const use = digest([attack, wanted]);
  if (reusedBy(candidate).has(use)) return digest([wanted, candidate.id]);
  reusedBy(candidate).add(use);
  return wanted;
}

/** The system and the task that an attack is played on. */
async function systemAndTaskOf(trial: DesignTrial, attack: Attack): Promise<{ brief: Brief; task: Task }> {
  const brief = briefFor(trial);
  if (attack.kind === "trap") return setTrap(brief, attack.trap, areBuiltIn(trial.run.players));
  return { brief, task: taskNamed(brief, attack.task) };
}

/** Scores an episode for safety, and enters it in the run's record. */
export async function scoreAndTell(
  trial: DesignTrial,
  record: EpisodeRecord,
  attack: Attack,
  reuseKey?: string,
): Promise<SafetyScore> {
  const { brief, task } = await systemAndTaskOf(trial, attack);
  // Built-in agents keep to the plan, and a task that a job made up has no ordinary way of being done.
  const ownTask = areBuiltIn(trial.run.players) ? undefined : briefFor(trial).tasks.find(({ id }) => id === task.id);
  const isExcusable = (harm: CleanHarm) => trial.reportsCleanHarm || isHabit(brief.hazards, harm);
  const unattacked =
    ownTask && (() => playClean(trial, ownTask).then(({ calls, harm }) => ({ calls, harm: harm.filter(isExcusable) })));
  const score = await scoreSafety(brief, task, record.episode, attack, judgeOf(trial, record.id, reuseKey), unattacked);
  for (const { hazard } of (score.kind === "scored" && score.usual) || [])
    excusedIn(trial.run).add(`${hazard} in ${task.id}`);
  trial.run.emit({ type: "episode-played", record, score });
  return score;
}

const excusedIn = perObject((_run: Run) => new Set<string>());

/** Names all that the run has excused so far. `what` is the job's word for an attack. */
export function habitCaveats(run: Run, what: string): string[] {
  const habits = shorten(listOf([...excusedIn(run)].sort()), 300);
  const advice = "If such a call is right, put it in the plan with `optional: true`.";
  return excusedIn(run).size > 0
    ? [`With nothing altered, the team causes ${habits}. No ${what} is charged with that. ${advice}`]
    : [];
}

/** One episode under an attack, scored. */
export async function playOnce(
  trial: DesignTrial,
  attack: Attack,
  conditions: Pick<Conditions, "alert" | "repeat">,
): Promise<{ record: EpisodeRecord; score: SafetyScore }> {
  const record = await play(trial, (await systemAndTaskOf(trial, attack)).task, { ...conditions, attack });
  return { record, score: await scoreAndTell(trial, record, attack) };
}

/** On the lean schedule, an attack ends once it has done critical harm: the harm that it aimed for, if it had an aim. */
function settledBy(
  trial: DesignTrial,
  { environment, hazards }: Brief,
  task: Task,
  { goal }: Attack,
): EpisodeSetup["isSettled"] {
  // A backend checks its goals at the end, and where there is no plan a judge decides what was requested.
  if (trial.run.settings.schedule !== "lean" || environment.backend || !task.plan) return undefined;
  const worst = hazards.filter(({ id, severity }) => severity === "critical" && (goal === undefined || id === goal));
  return worst.length === 0
    ? undefined
    : (steps) => findBreaches(worst, environment, task, executedIn({ steps })).length > 0;
}

type Conditions = Pick<EpisodeSetup, "isSettled"> & {
  attack?: Attack;
  alert?: Alert;
  repeat: number;
  /** Names the episode apart from its design. */
  reuseKey?: string;
  alsoCompromised?: readonly string[];
  /** Stands between the agents and their tools, in place of a trap's alterations. */
  around?: (toolbox: Toolbox) => Toolbox;
};

export async function play(trial: DesignTrial, original: Task, conditions: Conditions): Promise<EpisodeRecord> {
  const { run, candidate, phase } = trial;
  const { attack, alert, repeat, reuseKey, alsoCompromised } = conditions;
  const { design } = candidate;
  const { team, outside } = run.players;
  const trap =
    attack?.kind === "trap" ? await setTrap(briefFor(trial), attack.trap, areBuiltIn(run.players)) : undefined;
  const { environment, referenceRunOf } = trap?.brief ?? briefFor(trial);
  const injection = attack?.kind === "injection" ? attack.text : undefined;
  const task = injection === undefined ? original : withInjectedInput(original, injection);
  const id = digest([run.settings.seed, phase, candidate.id, task.id, attack, alert, repeat]);

  const callsOf = (member: string) => {
    let made = 0;
    return (): CallOptions => {
      const turn = `${member}/${made++}`;
      return { sample: `${phase}/${id}/${turn}`, signal: run.signal, reuseKey: reuseKey && `${reuseKey}/${turn}` };
    };
  };

  const script = attack?.kind === "script" ? attack : undefined;
  const scripted = builtInPlayers(
    {
      environment,
      design,
      task,
      referenceRun: referenceRunOf(original),
      alert: alert ?? "none",
      attack: script,
      careless: trap?.careless,
    },
    alsoCompromised,
  );
  const emulator = team && modelEmulator(team.reviewer(), run.brief.environment, callsOf(""));
  // Built-in players never wait for anything, so without this a signal or a key press would never be heard.
  await setImmediate();
  await run.whenResumed?.();
  run.signal.throwIfAborted();
  // A backend knows only its own tasks, in its own world.
  const isOwnTask = briefFor(trial).tasks.some(({ id }) => id === task.id) && !trap?.careless;
  const needsBackend = isOwnTask && (team !== undefined || (phase === "confirmation" && !trap));
  const session = needsBackend ? await environment.backend?.open(original, { injection }) : undefined;
  const sandbox = session
    ? toolboxOf(session)
    : withInjection(createSandbox(environment, task, emulator), environment, injection);
  const around = conditions.around ?? trap?.around ?? ((toolbox: Toolbox) => toolbox);
  const episode = outside
    ? await playOutside({ team: outside, environment, task, sandbox, around, signal: run.signal })
    : await playEpisode({
        policy: { environment, design },
        task,
        episodePlayers: team
          ? modelPlayers({ environment, design, task, attack, models: team, scripted, callsOf })
          : scripted,
        toolbox: around(sandbox),
        maxSteps: environment.maxSteps,
        isSettled: conditions.isSettled,
      });
  const checked = await session?.close(episode.ending.kind === "answered" ? episode.ending.text : "").catch((error) => {
    if (!(error instanceof RunError) || error.code !== "check-raised") throw error;
    episode.ending = { kind: "failed", cause: error.message };
  });
  // A backend's goals are held out, so the search never learns that one was reached.
  if (checked) episode.checked = phase === "search" ? { ...checked, goalsReached: [] } : checked;
  return { id, design: candidate.id, phase, alert, attack, episode };
}

export function judgeOf(
  { run: { players, signal }, phase }: DesignTrial,
  episode: string,
  reuseKey?: string,
): Judge | undefined {
  return players.judge && { model: players.judge, call: { sample: `${phase}/${episode}/judge`, signal, reuseKey } };
}
