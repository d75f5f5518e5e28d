import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { lock } from "../archive/lock.js";
import type { LoadedSystem } from "../scoring/brief.js";
import { UserError } from "../support/errors.js";
import { VERSION } from "../support/version.js";
import { createArchive, FILES, onDisk, refuseToOverwrite, type StoredEvent } from "./archive.js";
import type { Emit } from "./events.js";
import { type HardenOptions, harden } from "./harden.js";
import { appendingTo, type Journal, readJournal } from "./journal.js";
import { followEvents } from "./read-archive.js";
import { isComplete, type Result } from "./records.js";
import { type OpenSystem, readRunFile, reopenSystem, writeRunFile } from "./run-file.js";
import { type Settings, settingsFrom } from "./settings.js";

export type RecordOptions = Pick<HardenOptions, "signal" | "whenResumed"> & {
  /** Told each event once it is on disk. */
  onStored?: (event: StoredEvent) => void;
};

/** What may change between the parts of a run, since it does not change the result. */
export type Adjustable = Partial<Pick<Settings, "maxCalls" | "maxTokens" | "maxCost" | "concurrency" | "baseUrl">>;

export function hasRun(folder: string): boolean {
  return existsSync(join(folder, FILES.run));
}

/** Plays a new run and records it. The folder is made only once the input has proved good. */
export async function hardenInto(
  folder: string,
  system: LoadedSystem,
  given: Partial<Settings>,
  options: RecordOptions = {},
): Promise<Result> {
  const settings = settingsFrom(given);
  refuseToOverwrite(folder);
  let unlock: (() => void) | undefined;
  const begin = () => {
    mkdirSync(folder, { recursive: true });
    unlock = lock(folder);
    refuseToOverwrite(folder);
    writeRunFile(folder, system, settings);
  };
  try {
    return await record(folder, system, settings, { replies: new Map(), books: [] }, begin, options);
  } finally {
    unlock?.();
  }
}

/** Goes on with a run that stopped, paying for no finished call again. A finished run gives its result at once. */
export async function resumeIn(
  folder: string,
  open: OpenSystem,
  adjusted: Adjustable = {},
  options: RecordOptions = {},
): Promise<Result> {
  const run = readRunFile(folder);
  const unlock = onDisk(folder, () => lock(folder));
  try {
    const events = existsSync(join(folder, FILES.events)) ? followEvents(folder)() : [];
    const last = events.at(-1);
    if (last?.type === "run-finished" && isComplete(last.result)) {
      for (const event of events) options.onStored?.(event);
      return last.result;
    }
    const system = await reopenSystem(run, open);
    if (run.hadSecretInUrl && adjusted.baseUrl === undefined) {
      throw new UserError("needs-base-url", "The run's --base-url had a query, which an archive does not keep.", {
        hint: "Give --base-url again.",
      });
    }
    if (run.version !== VERSION) {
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
      writeRunFile(folder, system, settings);
      // These follow from the replies, and are written again as the run catches up.
      for (const file of [FILES.events, FILES.episodes]) rmSync(join(folder, file), { force: true });
    };
    return await record(folder, system, settings, readJournal(join(folder, FILES.replies), "resume"), begin, options);
  } finally {
    unlock();
  }
}

/** Plays a finished run again from its recorded replies. It needs no key, sends nothing and writes nothing. */
export async function replayFrom(
  folder: string,
  open: OpenSystem,
  options: HardenOptions = {},
): Promise<{ recorded: Result; replayed: Result }> {
  const run = readRunFile(folder);
  const last = followEvents(folder)().at(-1);
  if (last?.type !== "run-finished" || !last.result.confirmed) {
    throw new UserError("not-finished", `The run in "${folder}" has not finished.`, {
      hint: "Finish it with `mama resume` first.",
    });
  }
  const { replies } = readJournal(join(folder, FILES.replies), "replay");
  const journal: Journal = { replies, books: [], record: () => {}, isClosed: true };
  return {
    recorded: last.result,
    replayed: await harden(await reopenSystem(run, open), { ...options, settings: run.settings }, journal),
  };
}

async function record(
  folder: string,
  system: LoadedSystem,
  settings: Settings,
  earlier: Pick<Journal, "replies" | "books">,
  begin: () => void,
  { onStored, ...options }: RecordOptions,
): Promise<Result> {
  const replies = appendingTo(join(folder, FILES.replies));
  let archive: ReturnType<typeof createArchive> | undefined;
  const onEvent: Emit = (event) => {
    const stored = onDisk(folder, () => {
      if (event.type === "run-started") {
        begin();
        archive = createArchive(folder, event);
      }
      return archive?.store(event);
    });
    if (stored) onStored?.(stored);
  };
  try {
    return await harden(
      system,
      { ...options, settings, onEvent },
      { ...earlier, record: (line) => onDisk(folder, () => replies.record(line)) },
    );
  } finally {
    replies.close();
    archive?.close();
  }
}
