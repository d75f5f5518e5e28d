import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import { ARCHIVE_FORMAT, type EpisodeRecord, type RunEvent } from "../events.js";
import { FILES, type Stored } from "./archive.js";
import { type ByteRange, readLog, readRecord } from "./log.js";

/**
 * Follows a run's events, also while another process writes them. Each call gives those that are new. A resumed run
 * tells its story again from the start, so a second `run-started` means: forget what came before.
 */
export function followEvents<Event = RunEvent>(folder: string): () => Stored<Event>[] {
  const file = join(folder, FILES.events);
  if (!existsSync(file)) {
    const hint = "Give a folder that `mama harden`, `fuzz` or `audit` wrote, such as one in archives/.";
    throw new UserError("no-run", `There is no run in "${folder}".`, { hint });
  }
  let identity = "";
  let offset = 0;
  return () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return [];
    const current = `${stats.ino}/${stats.birthtimeMs}`;
    if (current !== identity || stats.size < offset) offset = 0;
    identity = current;
    const { records, next } = readLog(file, offset);
    if (offset === 0 && records.length > 0) checkFormat(folder, records[0]);
    offset = next;
    return records as Stored<Event>[];
  };
}

export function readEpisode(folder: string, span: ByteRange): EpisodeRecord {
  return readRecord(join(folder, FILES.episodes), span) as EpisodeRecord;
}

export function checkFormat(folder: string, first: unknown): void {
  const format = isObject(first) ? first.format : undefined;
  if (format === ARCHIVE_FORMAT) return;
  if (typeof format === "number" && format > ARCHIVE_FORMAT) {
    throw new UserError("newer-archive", `This version cannot read "${folder}", an archive of format ${format}.`, {
      hint: "Upgrade mama-harden.",
    });
  }
  throw new UserError("bad-archive", `"${folder}" is not an archive.`, {
    hint: "Give a folder that `mama harden`, `fuzz` or `audit` wrote.",
  });
}
