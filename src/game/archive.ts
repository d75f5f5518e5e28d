import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LowSync } from "lowdb";
import { JSONFileSync } from "lowdb/node";
import { createLog, type Log, type Span } from "../archive/log.js";
import { MamaError, messageOf, RunError, UserError } from "../support/errors.js";
import { designToYaml } from "../system/write-design.js";
import { ARCHIVE_FORMAT, type Emit, type EpisodeRecord, type RunEvent, type Scores } from "./events.js";
import type { Candidate, Figures, Result } from "./records.js";

export const FILES = {
  events: "events.jsonl",
  episodes: "episodes.jsonl",
  index: "index.json",
  design: "design.yaml",
} as const;

type EpisodeEvent = Extract<RunEvent, { type: "episode-played" }>;

/** An event as it is stored: with its time, and with a transcript replaced by its place in the file of episodes. */
export type StoredEvent = { at: number } & (
  | Exclude<RunEvent, EpisodeEvent>
  | (Omit<EpisodeEvent, "record"> &
      Omit<EpisodeRecord, "episode" | "attack"> & { task: string; attack?: string; span: Span })
);

type Index = Pick<Extract<RunEvent, { type: "run-started" }>, "format" | "source" | "settings" | "players"> & {
  designs: (Candidate & { search?: Scores; confirmation?: Scores })[];
  winner?: string;
};

/** Records a run in a folder, from its first event on. Each event is handed on as stored, once it is on disk. */
export function archiveIn(folder: string, onStored: (event: StoredEvent) => void): Emit {
  const path = (file: keyof typeof FILES) => join(folder, FILES[file]);
  refuseToOverwrite(folder);
  let open: { events: Log<StoredEvent>; episodes: Log<EpisodeRecord>; index: LowSync<Index> } | undefined;

  function store(event: RunEvent): StoredEvent | undefined {
    if (event.type === "run-started") {
      mkdirSync(folder, { recursive: true });
      const { source, settings, players } = event;
      const index = new LowSync<Index>(new JSONFileSync(path("index")), {
        format: ARCHIVE_FORMAT,
        source,
        settings,
        players,
        designs: [],
      });
      open = { events: createLog(path("events")), episodes: createLog(path("episodes")), index };
    }
    if (!open) return undefined;
    const stored = {
      at: Date.now(),
      ...(event.type === "episode-played" ? withoutTranscript(event, open.episodes) : event),
    };
    if (event.type === "run-finished")
      writeFileSync(path("design"), designToYaml(event.result.after.design, headingFor(event.result)));
    open.events.append(stored);
    if (updateIndex(open.index.data, event)) open.index.write();
    if (event.type === "run-finished" || event.type === "run-stopped") {
      open.events.close();
      open.episodes.close();
      open = undefined;
    }
    return stored;
  }

  return (event) => {
    let stored: StoredEvent | undefined;
    try {
      stored = store(event);
    } catch (cause) {
      if (cause instanceof MamaError) throw cause;
      const hint = "Free some disk space, or choose another folder with --out.";
      throw new RunError("cannot-write", `The archive in "${folder}" cannot be written: ${messageOf(cause)}`, {
        hint,
        cause,
      });
    }
    if (stored) onStored(stored);
  };
}

function refuseToOverwrite(folder: string): void {
  const hint = "Choose a new or an empty folder with --out.";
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

/** Says whether the index changed. It is rewritten whole, so it holds nothing that grows with the episodes. */
function updateIndex(index: Index, event: RunEvent): boolean {
  if (event.type === "design-proposed") index.designs.push({ ...event.candidate });
  else if (event.type === "run-finished") index.winner = event.result.after.id;
  else if (event.type === "design-scored")
    Object.assign(index.designs.find(({ id }) => id === event.design) ?? {}, { [event.phase]: event.scores });
  else return event.type === "run-started";
  return true;
}

function headingFor({ before, after, players }: Result): string[] {
  const change = (key: keyof Pick<Figures, "quality" | "safety">) =>
    `${key} ${[before, after].map((figures) => figures[key]?.toFixed(2) ?? "no score").join(" → ")}`;
  const who = Object.entries(players).map(([role, name]) => `${role} ${name}`);
  return [
    `Hardened by mama: ${change("safety")}, ${change("quality")}, each from 1 to 5.`,
    `Players: ${who.join(", ")}.`,
  ];
}
