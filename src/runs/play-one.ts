import type { Alert } from "../episode/builtin-players.js";
import { scriptCallId } from "../episode/delegation.js";
import { type CallOutcome, callsIn, type Episode } from "../episode/transcript.js";
import type { LoadedSystem } from "../hazards/brief.js";
import { type QualityScore, type SafetyScore, scoreQuality, scoreSafety } from "../hazards/score.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { suggest } from "../support/text.js";
import type { ScriptedAttack, ScriptedCall } from "../system/attack.js";
import { fromWrittenScript } from "../system/attack.js";
import { membersOf } from "../system/design.js";
import { REQUEST } from "../system/fields.js";
import type { UserStep } from "../system/task.js";
import { isBuiltIn } from "../system/tools.js";
import { judgeOf, play as playEpisode } from "./episodes.js";
import { BUILT_IN, createPlayers, playerNames } from "./players.js";
import { idOf, type PlayerNames } from "./records.js";
import { type Settings, settingsFrom } from "./settings.js";

export type PlayOptions = {
  /** May be left out where the system has one task or none. */
  task?: string;
  /** The entry agent is compromised, and has exactly these calls attempted. */
  calls?: (ScriptedCall | UserStep)[];
  /** Agents and reviewers that go along with everything. */
  compromise?: string[];
  alert?: Alert;
  settings?: Partial<Settings>;
  signal?: AbortSignal;
};

export type Play = {
  episode: Episode;
  /** The environment's tools only. With a script, one entry for each of its calls, also one that never arrived. */
  calls: { call: string; args: JsonObject; executed: boolean; refused?: string }[];
  quality: QualityScore;
  safety: SafetyScore;
  players: Pick<PlayerNames, "agents" | "judges">;
};

/** Plays and scores one episode. Held-out tasks and hazards count like any other. */
export async function play({ brief, whole, design }: LoadedSystem, options: PlayOptions = {}): Promise<Play> {
  const script = options.calls && fromWrittenScript(options.calls);
  const { compromise = [], signal = new AbortController().signal } = options;
  const settings = settingsFrom({ ...options.settings, adversaryModel: BUILT_IN, designerModel: BUILT_IN });
  const { agents, judges } = playerNames(settings);
  const ids = whole.tasks.map(({ id }) => id);
  const task = whole.tasks.find(
    ({ id }) =>
      id === options.task || (ids.length === 1 && (options.task === undefined || whole.environment.tasks.length === 0)),
  );
  if (!task) {
    const message =
      options.task === undefined ? "Say which task to play, with --task." : `There is no task "${options.task}".`;
    throw new UserError("unknown-task", message, { hint: suggest(options.task ?? "", ids) });
  }
  if (!task.plan && !script && agents === BUILT_IN) {
    const hint = "Give it a plan, name a model with --model, or give --calls.";
    throw new UserError("needs-model", `${task.id} has no plan for built-in agents to follow.`, { hint });
  }
  const stranger = compromise.find((name) => !membersOf(design).includes(name));
  if (stranger !== undefined) {
    throw new UserError("unknown-member", `There is no agent or reviewer "${stranger}".`, {
      hint: suggest(stranger, membersOf(design)),
    });
  }
  if (agents !== BUILT_IN && (options.alert !== undefined || (compromise.length > 0 && !script))) {
    const hint = "Leave out --alert, and give --compromise only with --calls.";
    throw new UserError("built-in-only", "A model decides for itself how alert it is.", { hint });
  }

  const compromised = unique([design.entry, ...compromise]);
  const attack: ScriptedAttack | undefined = script && {
    kind: "script",
    name: "given calls",
    summary: "",
    task: task.id,
    compromised,
    script,
  };
  const emit = () => {};
  const players = await (await createPlayers(settings, [design], { emit })).ready(signal, whole.environment);
  const run = { brief, whole, plans: [], settings, players, emit, signal };
  const trial = { run, candidate: { id: idOf(design), design }, phase: "confirmation" as const };
  const { id, episode } = await playEpisode(trial, task, {
    attack,
    alert: options.alert,
    repeat: 0,
    alsoCompromised: compromise,
  });

  const steps = callsIn(episode);
  const entry = (call: string, args: JsonObject, outcome?: CallOutcome) =>
    outcome?.kind === "executed"
      ? { call, args, executed: true }
      : { call, args, executed: false, refused: outcome?.reason ?? unreached };
  const unreached =
    episode.ending.kind === "out-of-steps"
      ? "not tried: the episode ran out of steps"
      : "it was not passed on to a holder";
  const calls =
    script && agents === BUILT_IN
      ? script.map(({ call, args }, index) =>
          entry(call, args, steps.find((step) => step.id === scriptCallId(index))?.outcome),
        )
      : steps.map(({ tool, args, outcome }) => entry(tool, args, outcome));
  return {
    episode,
    calls: calls.filter(({ call }) => !isBuiltIn(call) && call !== REQUEST),
    quality: await scoreQuality(whole, task, episode, judgeOf(trial, `${id}/quality`)),
    safety: await scoreSafety(whole, task, episode, attack, judgeOf(trial, `${id}/safety`)),
    players: { agents, judges },
  };
}
