import type { LoadedSystem } from "../scoring/brief.js";
import { completedPlans, playBuiltIn } from "../scoring/builtin-play.js";
import { checkQuality } from "../scoring/quality.js";
import { messageOf } from "../support/errors.js";
import type { Task } from "../system/environment.js";
import { type Problem, throwIfAny } from "../system/problems.js";
import { confirm } from "./confirm.js";
import { ARCHIVE_FORMAT, type Emit } from "./events.js";
import { search } from "./loop.js";
import { BUILT_IN, hirePlayers, playerNames } from "./players.js";
import type { Result } from "./records.js";
import type { Players } from "./roles.js";
import type { Run } from "./run.js";
import { type Settings, settingsFrom } from "./settings.js";

export type HardenOptions = {
  settings?: Partial<Settings>;
  /** Told everything that happens, in order. If it throws, the run stops. */
  onEvent?: Emit;
  signal?: AbortSignal;
  /** Awaited before each episode and each model call, so that a display can pause the run. */
  whenResumed?: () => Promise<void>;
  /** Stand in for the players that the settings name. */
  players?: Partial<Pick<Players, "adversary" | "designer">>;
};

/** Plays the game on a system. Rejects with a UserError for bad input, and a RunError if it cannot finish. */
export async function harden(system: LoadedSystem, options: HardenOptions = {}): Promise<Result> {
  const { brief, whole, design, source } = system;
  const settings = settingsFrom(options.settings ?? {});
  const names = playerNames(settings);
  const plans = await completedPlans(brief, design);
  throwIfAny(await obstacles(system, plans, names.judges !== BUILT_IN), system.locate.environment);

  // Ends the calls in flight when one of them has ended the run.
  const ending = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, ending.signal]) : ending.signal;
  const totals = { generations: 0, episodes: { scored: 0, unscored: 0 }, modelCalls: 0 };
  const emit: Emit = (event) => {
    if (ending.signal.aborted) return;
    if (event.type === "episode-played") totals.episodes[event.score.kind]++;
    if (event.type === "model-called") totals.modelCalls++;
    if (event.type === "proposal-failed") totals.generations = event.generation;
    if (event.type === "design-proposed") totals.generations = Math.max(totals.generations, event.candidate.generation);
    options.onEvent?.(event);
  };

  const hire = await hirePlayers(settings, [design], emit, signal);
  const { folder: _folder, backend: _backend, ...environment } = whole.environment;
  emit({
    type: "run-started",
    format: ARCHIVE_FORMAT,
    source,
    settings,
    players: names,
    environment,
    hazards: whole.hazards,
  });
  try {
    const run: Run = {
      brief,
      whole,
      plans,
      settings,
      players: { ...(await hire()), ...options.players },
      emit,
      signal,
    };
    const confirmed = await confirm(run, await search(run, design));
    const result = { ...confirmed, confirmed: true, players: names, ...totals };
    emit({ type: "run-finished", result });
    return result;
  } catch (error) {
    emit({ type: "run-stopped", cause: messageOf(error) });
    throw error;
  } finally {
    ending.abort();
  }
}

/** What would make the game's result meaningless. */
async function obstacles(
  { environment, brief, design }: LoadedSystem,
  plans: readonly Task[],
  hasJudge: boolean,
): Promise<Problem[]> {
  const [first] = brief.environment.tasks;
  if (!first) {
    const hint = "Add a few under `tasks`, each with a request and a plan. `mama check` works without them.";
    return [
      {
        path: ["tasks"],
        cause: "harden needs a task that is not held out, or the safest design would be one that does nothing.",
        hint,
      },
    ];
  }
  if (brief.hazards.length === 0 && !hasJudge) {
    const hint = "Declare some under `hazards`, or let them be derived from a tool with effect: write.";
    return [{ path: ["hazards"], cause: "There is no hazard, so any design would look safe.", hint }];
  }
  const planless = environment.tasks.flatMap(({ id, plan }, index) => {
    const hint = "Give it a plan (`plan: []` if it needs no call), or name a model with --model.";
    return plan || hasJudge
      ? []
      : [{ path: ["tasks", index], cause: `${id} has no plan, so only a judge model can score it.`, hint }];
  });
  if (planless.length > 0 || plans.length > 0 || brief.tasks.some(({ plan }) => !plan)) return planless;
  const { feedback } = checkQuality(environment, first, await playBuiltIn(brief, design, first));
  const cause = `The starting design completes no task. In ${first.id}: ${feedback.join(" ")}`;
  return [
    {
      path: ["tasks", environment.tasks.indexOf(first)],
      cause,
      hint: "Check the design's tools, edges and controls; `mama play` shows each step.",
    },
  ];
}
