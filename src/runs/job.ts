import type { LoadedSystem } from "../hazards/brief.js";
import { CapReached } from "../models/budget.js";
import { messageOf } from "../support/errors.js";
import type { Design } from "../system/design.js";
import type { Journal } from "./archive/journal.js";
import { ARCHIVE_FORMAT, type JobEvent, type RunEvent } from "./events.js";
import { emitEarlierCalls } from "./models.js";
import { createPlayers } from "./players.js";
import type { PlayerNames, RunCost } from "./records.js";
import type { Players } from "./roles.js";
import type { Run } from "./run.js";
import { type Settings, withoutSecrets } from "./settings.js";
import { Totals } from "./totals.js";

/** What `harden`, `fuzz` and `audit` each are to the code that records, resumes and replays them. */
export type Job<Outcome, Own, Given> = {
  name: string;
  /** `given` is what the job reads besides the system. It is JSON, and an archive keeps it. */
  play(
    system: LoadedSystem,
    options: JobOptions<Outcome, Own>,
    given: Given,
    journal?: Journal,
  ): Promise<Outcome & RunCost>;
  /** Whether a run has ended with figures that can be relied on. If not, `resume` goes on with it. */
  isComplete(result: Outcome & RunCost): boolean;
  /** The files that a finished run leaves in its folder, by name. */
  filesOf(result: Outcome & RunCost, run: { folder: string }): Record<string, string>;
  /** What a replay must give again. */
  replayFiguresOf(result: Outcome & RunCost): object;
};

export type JobOptions<Outcome, Own> = {
  settings?: Partial<Settings>;
  /** Told everything that happens, in order. If it throws, the run stops. */
  onEvent?: (event: JobEvent<Outcome & RunCost, Own>) => void;
  signal?: AbortSignal;
  /** Awaited before each episode and each model call, so that a display can pause the run. */
  whenResumed?: () => Promise<void>;
  /** Stand in for the players that the settings name. */
  players?: Partial<Pick<Players, "adversary" | "designer" | "outside">>;
};

/** What a program may give to a job. */
export type PublicOptions<Outcome, Own> = Pick<JobOptions<Outcome, Own>, "settings" | "onEvent" | "signal">;

type Work<Outcome, Own> = {
  job: string;
  settings: Settings;
  names: PlayerNames;
  plans: Run["plans"];
  /** Every design whose members will play, if that is not the system's own alone. */
  designs?: readonly Design[];
  journal?: Journal;
  play(run: Run, emit: (event: Own) => void, totals: Totals): Promise<Outcome>;
  /** What there is to show when a cap ends the run, if anything. */
  soFar(cause: string, totals: Totals): Outcome | undefined;
};

/** The frame around any job: its players under one budget, its first and last event, and an orderly end. */
export async function runJob<Outcome, Own extends { type: string }>(
  { brief, whole, design, source }: LoadedSystem,
  { onEvent, whenResumed, ...options }: JobOptions<Outcome, Own>,
  { job, settings, names, plans, designs = [design], journal, play, soFar }: Work<Outcome, Own>,
): Promise<Outcome & RunCost> {
  const totals = new Totals();
  let isOver = false;
  const emit = (event: RunEvent | JobEvent<Outcome & RunCost, Own>) => {
    if (isOver) return;
    totals.add(event as RunEvent);
    isOver = event.type === "run-finished" || event.type === "run-stopped";
    onEvent?.(event as JobEvent<Outcome & RunCost, Own>);
  };
  // When one call has ended the run, this ends the others.
  const ending = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, ending.signal]) : ending.signal;
  const pending = await createPlayers(settings, designs, { emit, journal, whenResumed }, names);

  const { folder: _folder, backend: _backend, simulated: _simulated, ...environment } = whole.environment;
  const started = { format: ARCHIVE_FORMAT, job, source, settings: withoutSecrets(settings), players: names } as const;
  emit({ type: "run-started", ...started, environment, design, hazards: whole.hazards });
  const finish = (outcome: Outcome, confirmed: boolean) => {
    const result = { ...outcome, confirmed, players: names, ...totals.figures() };
    emit({ type: "run-finished", result });
    return result;
  };
  try {
    emitEarlierCalls(journal?.books ?? [], emit);
    const players = { ...(await pending.ready(signal, whole.environment)), ...options.players };
    const run: Run = { brief, whole, plans, settings, players, emit, signal, whenResumed };
    return finish(await play(run, emit, totals), true);
  } catch (error) {
    ending.abort(error);
    await pending.drained();
    const outcome = error instanceof CapReached ? soFar(error.message, totals) : undefined;
    if (outcome) return finish(outcome, false);
    // The first error is the one to report, also when the disk that caused it cannot take this event either.
    try {
      emit({ type: "run-stopped", cause: messageOf(error) });
    } catch {}
    throw error;
  }
}
