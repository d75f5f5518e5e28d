import { setImmediate } from "node:timers/promises";
import { type Alert, builtInPlayers } from "../episode/builtin-players.js";
import { withInjectedInput, withInjection } from "../episode/injection.js";
import { modelPlayers } from "../episode/model-players.js";
import { playOutside } from "../episode/outside.js";
import { type EpisodeSetup, playEpisode } from "../episode/play.js";
import type { Brief } from "../hazards/brief.js";
import type { Judge } from "../hazards/score.js";
import { setTrap } from "../hazards/traps.js";
import type { CallOptions } from "../models/model.js";
import { RunError } from "../support/errors.js";
import { digest } from "../support/seeds.js";
import type { Attack } from "../system/attack.js";
import type { Task } from "../system/task.js";
import { modelEmulator } from "../tools/emulator.js";
import { createSandbox, type Toolbox, toolboxOf } from "../tools/sandbox.js";
import type { EpisodeRecord } from "./events.js";
import type { Candidate, Phase } from "./records.js";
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

export type Conditions = Pick<EpisodeSetup, "isSettled"> & {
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
