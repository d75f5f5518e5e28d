import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { FILES } from "../../runs/archive/archive.js";
import { writeFiles } from "../../runs/archive/saved-designs.js";
import type { RunCost } from "../../runs/records.js";
import { RunError } from "../../support/errors.js";

/**
 * The events go last, since they say that a run has finished. The replies travel as they are paid for, and the
 * submitter writes the run file, which names the paths that `mama resume` opens. It also writes what a finished run
 * leaves, since the commands in a file of findings name the run's folder.
 */
const NAMES = [FILES.index, FILES.episodes, FILES.events] as const;
const LEFT = [FILES.design, FILES.findings];

export const MAX_FILE_BYTES = 256 * 2 ** 20;

/** What a worker sends back: the files of the archive, in gzip and base64, and what ended the run if it threw. */
const Bundle = z.strictObject({
  files: z.partialRecord(z.enum(NAMES), z.string().max(MAX_FILE_BYTES)),
  error: z.strictObject({ code: z.string().max(100), message: z.string().max(4000) }).optional(),
});
export type Bundle = z.infer<typeof Bundle>;

export function pack(folder: string): Bundle["files"] {
  const packed = NAMES.filter((name) => existsSync(join(folder, name))).map((name) => {
    if (statSync(join(folder, name)).size > MAX_FILE_BYTES) throw tooLarge(name);
    return [name, gzipSync(readFileSync(join(folder, name))).toString("base64")];
  });
  return Object.fromEntries(packed);
}

type Unpacked = Pick<Bundle, "error"> & { writeTo(folder: string): void };

/** Checks all of a bundle before `writeTo` touches the disk. `filesOf` is the job's. */
export function unpack(
  data: unknown,
  filesOf: (result: RunCost) => Record<string, string>,
  maxBytes = MAX_FILE_BYTES,
): Unpacked {
  const parsed = Bundle.safeParse(data);
  if (!parsed.success) throw badBundle("it is not the files of an archive");
  const files = NAMES.flatMap((name) => {
    const packed = parsed.data.files[name];
    return packed === undefined ? [] : [{ name, bytes: inflate(name, packed, maxBytes) }];
  });
  const events = files.find(({ name }) => name === FILES.events);
  const left = Object.entries(events ? leftBy(events.bytes, filesOf) : {});
  return {
    error: parsed.data.error,
    writeTo(folder) {
      // A worker that could not begin leaves the last attempt's archive as it is.
      if (files.length === 0) return;
      for (const name of [...NAMES.toReversed(), ...LEFT]) rmSync(join(folder, name), { force: true });
      writeFiles(folder, Object.fromEntries(left), "all");
      for (const { name, bytes } of files) replaceFile(join(folder, name), bytes);
    },
  };
}

export function replaceFile(file: string, bytes: Buffer): void {
  writeFileSync(`${file}.new`, bytes);
  renameSync(`${file}.new`, file);
}

export function tooLarge(name: string): RunError {
  return new RunError("too-large", `${name} is over ${MAX_FILE_BYTES / 2 ** 20} MB, the most that the queue carries.`, {
    hint: "Play this cell without --queue.",
  });
}

function leftBy(events: Buffer, filesOf: (result: RunCost) => Record<string, string>): Record<string, string> {
  // A line with no end was torn, and no reader of the archive will count it.
  const whole = events.subarray(0, Math.max(0, events.lastIndexOf("\n")));
  if (whole.length === 0) return {};
  try {
    const last = JSON.parse(whole.subarray(whole.lastIndexOf("\n") + 1).toString());
    return last.type === "run-finished" ? filesOf(last.result) : {};
  } catch {
    throw badBundle(`${FILES.events} is damaged`);
  }
}

function inflate(name: string, packed: string, maxOutputLength: number): Buffer {
  try {
    return gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(name) : badBundle(`${name} is damaged`);
  }
}

function badBundle(why: string): RunError {
  return new RunError("bad-parcel", `The worker's answer was refused: ${why}.`, {
    hint: "Check what else writes to this Redis, and start the batch again.",
  });
}
