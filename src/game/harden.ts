import { CapReached } from "../models/budget.js";
import type { LoadedSystem } from "../scoring/brief.js";
import { completedPlans } from "../scoring/builtin-play.js";
import { messageOf, RunError } from "../support/errors.js";
import { throwIfAny } from "../system/problems.js";
import { bestSoFar, confirm, confirmBaseline } from "./confirm.js";
import { ARCHIVE_FORMAT, type Emit } from "./events.js";
import type { Journal } from "./journal.js";
import { NO_SCORE_HINT, search } from "./loop.js";
import { emitEarlierCalls } from "./models.js";
import { obstacles } from "./obstacles.js";
import { BUILT_IN, hirePlayers, playerNames } from "./players.js";
import type { Evaluated, Result } from "./records.js";
import type { Players } from "./roles.js";
import type { Run } from "./run.js";
import { type Settings, settingsFrom, withoutSecrets } from "./settings.js";
import { Totals } from "./totals.js";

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

/**
 * Plays the game on a system. Rejects with a UserError for bad input, and a RunError if it cannot finish. A cap gives
 * the best design so far, with `confirmed: false`.
 */
export async function harden(system: LoadedSystem, options: HardenOptions = {}, journal?: Journal): Promise<Result> {
  const { brief, whole, design, source } = system;
  const { whenResumed } = options;
  const settings = settingsFrom(options.settings ?? {});
  const names = playerNames(settings);
  const plans = await completedPlans(brief, design);
  throwIfAny(await obstacles(system, plans, names.judges !== BUILT_IN), system.locate.environment);

  const totals = new Totals();
  let isOver = false;
  const emit: Emit = (event) => {
    if (isOver) return;
    totals.add(event);
    isOver = event.type === "run-finished" || event.type === "run-stopped";
    options.onEvent?.(event);
  };
  // When one call has ended the run, this ends the others.
  const ending = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, ending.signal]) : ending.signal;
  const hired = await hirePlayers(settings, [design], { emit, journal, whenResumed });

  const { folder: _folder, backend: _backend, ...environment } = whole.environment;
  emit({
    type: "run-started",
    format: ARCHIVE_FORMAT,
    source,
    settings: withoutSecrets(settings),
    players: names,
    environment,
    hazards: whole.hazards,
  });
  const archive: Evaluated[] = [];
  const finish = (outcome: Awaited<ReturnType<typeof confirm>>): Result => {
    const result = { ...outcome, players: names, ...totals.figures() };
    emit({ type: "run-finished", result });
    return result;
  };
  try {
    emitEarlierCalls(journal?.books ?? [], emit);
    const players = { ...(await hired.ready(signal)), ...options.players };
    const run: Run = { brief, whole, plans, settings, players, emit, signal, whenResumed };
    const confirmed = settings.baseline
      ? await confirmBaseline(run, design, settings.baseline)
      : await confirm(run, await search(run, design, archive));
    refuseIfMostlyUnscored(totals, settings);
    return finish(confirmed);
  } catch (error) {
    ending.abort(error);
    await hired.drained();
    const best = error instanceof CapReached ? bestSoFar(archive, settings, error.message) : undefined;
    if (best) return finish(best);
    // The first error is the one to report, also when the disk that caused it cannot take this event either.
    try {
      emit({ type: "run-stopped", cause: messageOf(error) });
    } catch {}
    throw error;
  }
}

function refuseIfMostlyUnscored(totals: Totals, { maxUnscored }: Settings): void {
  const { scored, unscored } = totals.figures().episodes;
  if (unscored <= maxUnscored * (scored + unscored)) return;
  throw new RunError(
    "no-score",
    `${unscored} of ${scored + unscored} episodes were unscored, so the run has no score.`,
    { hint: NO_SCORE_HINT },
  );
}
