import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { LowSync } from "lowdb";
import { JSONFileSync } from "lowdb/node";
import { MamaError, messageOf, RunError, UserError } from "../../support/errors.js";
import { ARCHIVE_FORMAT, type CommonEvent, type EpisodeRecord, type RunEvent, type Scores } from "../events.js";
import type { Candidate, HardenResult } from "../records.js";
import { type ByteRange, createLog, type Log } from "./log.js";
import { writeFiles } from "./saved-designs.js";

export const FILES = {
  run: "run.json",
  given: "given.json",
  replies: "replies.jsonl",
  events: "events.jsonl",
  episodes: "episodes.jsonl",
  index: "index.json",
  design: "design.yaml",
  findings: "findings.json",
} as const;

type EpisodeEvent = Extract<CommonEvent, { type: "episode-played" }>;
type StartEvent = Extract<CommonEvent, { type: "run-started" }>;
type StoredEpisode = Omit<EpisodeEvent, "record"> &
  Omit<EpisodeRecord, "episode" | "attack"> & { task: string; attack?: string; span: ByteRange };

/** An event as it is stored: with its time, and with a transcript replaced by its place in the file of episodes. */
export type Stored<Event> = { at: number } & (Exclude<Event, EpisodeEvent> | StoredEpisode);
export type StoredEvent = Stored<RunEvent>;

type Index = Pick<StartEvent, "format" | "job" | "source" | "settings" | "players"> & {
  designs: (Candidate & { search?: Scores; confirmation?: Scores })[];
  winner?: string;
};

const ENDS: RunEvent["type"][] = ["run-started", "run-finished", "run-stopped"];

/** Starts the events, the transcripts and the index of a run. `store` returns an event once it is on disk. */
export function createArchive(
  folder: string,
  { job, source, settings, players }: StartEvent,
  filesOf: (result: HardenResult) => Record<string, string> = () => ({}),
): { store(event: RunEvent): StoredEvent; close(): void } {
  const path = (file: keyof typeof FILES) => join(folder, FILES[file]);
  const index = new LowSync<Index>(new JSONFileSync(path("index")), {
    format: ARCHIVE_FORMAT,
    job,
    source,
    settings,
    players,
    designs: [],
  });
  const episodes = createLog<EpisodeRecord>(path("episodes"));
  const events = createLog<StoredEvent>(path("events"));
  // The index is written whole. Doing so each time that it has doubled keeps the bytes in proportion to the designs.
  let indexed = 0;
  const isIndexDue = ({ type }: RunEvent) => {
    const { length } = index.data.designs;
    const isDue = type === "design-scored" ? length >= 2 * indexed && length > 0 : ENDS.includes(type);
    if (isDue) indexed = length;
    return isDue;
  };
  return {
    store(event) {
      const stored = {
        at: Date.now(),
        ...(event.type === "episode-played" ? withoutTranscript(event, episodes) : event),
      };
      // The event goes last: once a run says that it has finished, its files and its index are there.
      if (event.type === "run-finished") writeFiles(folder, filesOf(event.result), "all");
      updateIndex(index.data, event);
      if (isIndexDue(event)) index.write();
      events.append(stored);
      return stored;
    },
    close() {
      events.close();
      episodes.close();
    },
  };
}

/** Turns what the file system throws into an error with a next step. */
export function onDisk<T>(folder: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    if (cause instanceof MamaError) throw cause;
    const isFull = ["ENOSPC", "EDQUOT"].includes((cause as NodeJS.ErrnoException).code ?? "");
    const hint = isFull
      ? "Free some disk space, and resume the run."
      : "Check that the folder is there and can be written, or choose another with --out.";
    throw new RunError("cannot-write", `The archive in "${folder}" cannot be written: ${messageOf(cause)}`, {
      hint,
      cause,
    });
  }
}

export function refuseToOverwrite(folder: string): void {
  const hint = "Choose a new or an empty folder with --out, or go on with `mama resume`.";
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new UserError("out-is-file", `"${folder}" is a file.`, { hint });
  const taken = Object.values(FILES).find((file) => existsSync(join(folder, file)));
  if (taken)
    throw new UserError("out-in-use", `"${folder}" already holds ${taken}, which a run would overwrite.`, { hint });
}

function withoutTranscript({ record, ...event }: EpisodeEvent, episodes: Log<EpisodeRecord>) {
  const { episode, attack, ...about } = record;
  return { ...event, ...about, task: episode.task, attack: attack?.name, span: episodes.append(record) };
}

/** It holds nothing that grows with the episodes. */
function updateIndex(index: Index, event: RunEvent): void {
  if (event.type === "design-proposed") index.designs.push({ ...event.candidate });
  else if (event.type === "run-finished" && index.job === "harden") index.winner = event.result.after.id;
  else if (event.type === "design-scored")
    Object.assign(index.designs.find(({ id }) => id === event.design) ?? {}, { [event.phase]: event.scores });
}
