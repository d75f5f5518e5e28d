import { recordedJob } from "../jobs/all.js";
import type { Journal } from "../runs/archive/journal.js";
import type { Playable } from "./play-cell.js";

/**
 * Rejects for whatever the job itself would refuse, by starting a cell and stopping it at its first event. With a
 * closed journal, as in a replay, it needs no key and can send and write nothing.
 */
export async function checkInput({ job, system, settings }: Playable): Promise<void> {
  const journal: Journal = { replies: new Map(), books: [], record: () => {}, isClosed: true };
  const accepted = new Error("The job has accepted its input.");
  const onEvent = () => {
    throw accepted;
  };
  await (await recordedJob(job).job()).play(system, { settings, onEvent }, {}, journal).catch((error) => {
    if (error !== accepted) throw error;
  });
}
