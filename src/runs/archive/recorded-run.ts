import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LoadedSystem } from "../../hazards/brief.js";
import { UserError } from "../../support/errors.js";
import { VERSION } from "../../support/version.js";
import type { JobEvent, RunEvent } from "../events.js";
import type { Job, JobOptions } from "../job.js";
import type { RunCost } from "../records.js";
import { type Settings, settingsFrom } from "../settings.js";
import { createArchive, FILES, onDisk, refuseToOverwrite, type Stored } from "./archive.js";
import { appendingTo, type Journal, readJournal } from "./journal.js";
import { lock } from "./lock.js";
import { readLog } from "./log.js";
import { followEvents } from "./read-archive.js";
import { doubtAboutServer, type OpenSystem, readRunFile, reopenSystem, writeRunFile } from "./run-file.js";
import { type ChangedDesign, changedDesigns, refuseChangedDesigns, writeFiles } from "./saved-designs.js";

export type RecordOptions<Outcome, Own> = Omit<JobOptions<Outcome, Own>, "settings" | "onEvent"> & {
  /** Told each event once it is on disk. */
  onStored?: (event: Stored<JobEvent<Outcome & RunCost, Own>>) => void;
};

type Order<Given> = { system: LoadedSystem; settings: Partial<Settings>; given: Given };

/** What may change between the parts of a run, since it does not change the result. */
export type Adjustable = Partial<Pick<Settings, "maxCalls" | "maxTokens" | "maxCost" | "concurrency" | "baseUrl">>;

export function hasRun(folder: string): boolean {
  return existsSync(join(folder, FILES.run));
}

/** Plays a new run and records it. The folder is made only once the input has proved good. */
export async function recordInto<Outcome, Own, Given>(
  folder: string,
  job: Job<Outcome, Own, Given>,
  order: Order<Given>,
  options: RecordOptions<Outcome, Own> = {},
): Promise<Outcome & RunCost> {
  const { system, given } = order;
  const settings = settingsFrom(order.settings);
  refuseToOverwrite(folder);
  let unlock: (() => void) | undefined;
  const begin = () => {
    mkdirSync(folder, { recursive: true });
    unlock = lock(folder);
    refuseToOverwrite(folder);
    if (JSON.stringify(given) !== "{}") writeFileSync(join(folder, FILES.given), `${JSON.stringify(given)}\n`);
    writeRunFile(folder, job.name, system, settings);
  };
  try {
    return await record(folder, job, { system, settings, given }, { replies: new Map(), books: [] }, begin, options);
  } finally {
    unlock?.();
  }
}

/** Goes on with a run that stopped, paying for no finished call again. A finished run gives its result at once. */
export async function resumeIn<Outcome, Own, Given>(
  folder: string,
  job: Job<Outcome, Own, Given>,
  open: OpenSystem,
  adjusted: Adjustable = {},
  options: RecordOptions<Outcome, Own> = {},
): Promise<Outcome & RunCost> {
  const run = readRunFile(folder);
  const unlock = onDisk(folder, () => lock(folder));
  try {
    const events = eventsIn(folder, job);
    const result = resultIn<Outcome>(events);
    const files = result ? job.filesOf(result, { folder }) : {};
    refuseChangedDesigns(folder, files);
    if (result && job.isComplete(result)) {
      onDisk(folder, () => writeFiles(folder, files, "missing"));
      for (const event of events) options.onStored?.(event);
      return result;
    }
    const system = await reopenSystem(run, open);
    const doubt = adjusted.baseUrl === undefined ? doubtAboutServer(folder, run) : undefined;
    if (doubt !== undefined) throw new UserError("needs-base-url", doubt, { hint: "Give --base-url again." });
    if (run.version !== VERSION && existsSync(join(folder, FILES.replies))) {
      const hint = `Install mama-harden ${run.version} to go on, or start a new run.`;
      throw new UserError(
        "other-version",
        `Version ${run.version} began this run, and this one might pay for its calls again.`,
        { hint },
      );
    }
    const settings = settingsFrom({
      ...run.settings,
      ...Object.fromEntries(Object.entries(adjusted).filter(([, value]) => value !== undefined)),
    });
    const begin = () => {
      writeRunFile(folder, job.name, system, settings);
      // These follow from the replies, and are written again as the run catches up.
      for (const file of [FILES.events, FILES.episodes]) rmSync(join(folder, file), { force: true });
    };
    const order = { system, settings, given: givenIn<Given>(folder) };
    return await record(folder, job, order, readJournal(join(folder, FILES.replies), "resume"), begin, options);
  } finally {
    unlock();
  }
}

/** Plays a finished run again from its recorded replies. It needs no key, sends nothing and writes nothing. */
export async function replayFrom<Outcome, Own, Given>(
  folder: string,
  job: Job<Outcome, Own, Given>,
  open: OpenSystem,
): Promise<Record<"recorded" | "replayed", Outcome & RunCost> & { changed: ChangedDesign[] }> {
  const run = readRunFile(folder);
  const recorded = resultIn<Outcome>(eventsIn(folder, job));
  if (!recorded?.confirmed) {
    throw new UserError("not-finished", `The run in "${folder}" has not finished.`, {
      hint: "Finish it with `mama resume` first.",
    });
  }
  if (run.version !== VERSION && existsSync(join(folder, FILES.replies))) {
    throw new UserError(
      "other-version",
      `Version ${run.version} recorded this run, and this one would miss its replies.`,
      {
        hint: `Install mama-harden ${run.version} to replay it. \`mama watch\` and \`mama report\` still open it.`,
      },
    );
  }
  const { replies } = readJournal(join(folder, FILES.replies), "replay");
  const journal: Journal = { replies, books: [], record: () => {}, isClosed: true };
  const system = await reopenSystem(run, open);
  const replayed = await job.play(system, { settings: run.settings }, givenIn(folder), journal);
  return { recorded, replayed, changed: changedDesigns(folder, job.filesOf(recorded, { folder })) };
}

function eventsIn<Outcome, Own, Given>(folder: string, _job: Job<Outcome, Own, Given>) {
  return existsSync(join(folder, FILES.events)) ? followEvents<JobEvent<Outcome & RunCost, Own>>(folder)() : [];
}

function resultIn<Outcome>(events: readonly unknown[]): (Outcome & RunCost) | undefined {
  const last = events.at(-1) as JobEvent<Outcome & RunCost, never> | undefined;
  return last?.type === "run-finished" ? last.result : undefined;
}

export function givenIn<Given>(folder: string): Given {
  const file = join(folder, FILES.given);
  return ((existsSync(file) ? readLog(file).records[0] : undefined) ?? {}) as Given;
}

async function record<Outcome, Own, Given>(
  folder: string,
  job: Job<Outcome, Own, Given>,
  { system, settings, given }: Order<Given>,
  earlier: Pick<Journal, "replies" | "books">,
  begin: () => void,
  { onStored, ...options }: RecordOptions<Outcome, Own>,
): Promise<Outcome & RunCost> {
  const replies = appendingTo(join(folder, FILES.replies));
  let archive: ReturnType<typeof createArchive> | undefined;
  // The archive looks only at the events that every job has, and at the game's. It stores the others as they are.
  const onEvent = (own: unknown) => {
    const event = own as RunEvent;
    const stored = onDisk(folder, () => {
      if (event.type === "run-started") {
        begin();
        archive = createArchive(folder, event, (result) =>
          job.filesOf(result as unknown as Outcome & RunCost, { folder }),
        );
      }
      return archive?.store(event);
    });
    if (stored) onStored?.(stored as Stored<JobEvent<Outcome & RunCost, Own>>);
  };
  const journal: Journal = { ...earlier, record: (line) => onDisk(folder, () => replies.record(line)) };
  try {
    return await job.play(system, { ...options, settings, onEvent }, given, journal);
  } finally {
    replies.close();
    archive?.close();
  }
}
