import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import { recordedJob } from "../../jobs/all.js";
import { FILES } from "../../runs/archive/archive.js";
import { readRunFile } from "../../runs/archive/run-file.js";
import { unique } from "../../support/collections.js";
import { MamaError, messageOf, RunError } from "../../support/errors.js";
import { withoutPassword } from "../../support/redis-address.js";
import { digest } from "../../support/seeds.js";
import { shorten } from "../../support/text.js";
import { VERSION } from "../../support/version.js";
import { blaming, type GridCell } from "../cells.js";
import { BatchProgress } from "../events.js";
import { isFinal, outcomeIn } from "../outcome.js";
import type { Plan } from "../plan.js";
import { inCellFolder, type Watch } from "../play-cell.js";
import type { Runner } from "../run-batch.js";
import { unpack } from "./bundle.js";
import { briefly, QUEUE, type QueueConnection } from "./connect.js";
import { jobOf, refuseCode } from "./job.js";
import { repliesOf } from "./replies.js";

const LEAST_POLL_MS = 250;
const POLL_MS_PER_CELL = 5;

export async function checkQueueable({ grid, left }: Plan): Promise<void> {
  for (const { system, at } of unique(left, ({ system }) => system))
    await blaming(grid, at.system, async () => refuseCode(system.environment));
}

/** Has workers play the cells. A job's id follows from its folder, so a second start picks up the jobs of the first. */
export function queueRunner({ bullmq, redis, address }: QueueConnection): Runner {
  const queue = new bullmq.Queue(QUEUE, { connection: redis });
  // The connection tells of its own troubles.
  queue.on("error", () => {});
  let open = 0;

  async function submit(cell: GridCell, folder: string, jobId: string, signal: AbortSignal): Promise<void> {
    if (existsSync(join(folder, FILES.replies)) && readRunFile(folder).version !== VERSION) {
      throw new RunError("other-version", "Another version began this cell, and this one might pay for it again.", {
        hint: "Install that version, or delete the cell's folder.",
      });
    }
    await repliesOf(redis, jobId).upload(folder);
    signal.throwIfAborted();
    await queue.add(cell.stem, jobOf(cell), { jobId });
  }

  async function ended(jobId: string, { signal, onProgress }: Watch): Promise<Job> {
    for (;;) {
      const state = await queue.getJobState(jobId);
      const job = state === "waiting" ? null : await queue.getJob(jobId);
      if (job === undefined)
        throw new RunError("job-gone", "Its job is no longer in the queue.", { hint: "Start the batch again." });
      if (job && (state === "completed" || state === "failed")) return job;
      const progress = BatchProgress.safeParse(job?.progress);
      if (progress.success) onProgress(progress.data);
      await sleep(Math.max(LEAST_POLL_MS, open * POLL_MS_PER_CELL), undefined, { signal });
    }
  }

  async function collect(cell: GridCell, folder: string, jobId: string, job: Job): Promise<void> {
    const replies = repliesOf(redis, jobId);
    const remove = () => Promise.all([job.remove(), replies.remove()]);
    // A job stays in the queue until its archive is on disk, unless it has one that will never be accepted.
    const refuse = async (error: unknown) => {
      if (error instanceof MamaError) await remove();
      throw error;
    };
    const writeReplies = await replies.download().catch(refuse);
    inCellFolder(cell, folder, () => writeReplies(folder));
    const { error, writeTo } = await bundleOf(job, cell, folder).catch(refuse);
    inCellFolder(cell, folder, () => writeTo(folder));
    await remove();
    if (error) throw new RunError(error.code, error.message, { hint: "Then start the batch again." });
  }

  /** A job that a worker has begun stays, since it holds calls that were paid for. */
  async function withdraw(jobId: string): Promise<void> {
    const job = await queue.getJob(jobId);
    if (job?.attemptsStarted !== 0) return;
    await job.remove();
    await repliesOf(redis, jobId).remove();
  }

  return async (cell, folder, watch) => {
    const jobId = `cell-${digest([hostname(), resolve(folder)])}`;
    const play = async () => {
      const earlier = await queue.getJob(jobId);
      if (earlier) {
        await earlier.updateData(jobOf(cell));
        // What stopped it, such as a cap, may have been put right since, so it gets another try.
        await collect(cell, folder, jobId, await ended(jobId, watch)).catch(async (error) => {
          if (await queue.getJob(jobId)) throw error;
        });
        if (isFinal(outcomeIn(folder, cell))) return;
      }
      await submit(cell, folder, jobId, watch.signal);
      await collect(cell, folder, jobId, await ended(jobId, watch));
    };
    open++;
    try {
      await Promise.race([play(), rejectionOn(watch.signal)]);
    } catch (error) {
      if (watch.signal.aborted) await briefly(withdraw(jobId));
      throw error instanceof MamaError ? error : new Error(withoutPassword(address, messageOf(error)));
    } finally {
      open--;
    }
  };
}

async function bundleOf(
  { failedReason, returnvalue }: Job,
  { job }: GridCell,
  folder: string,
): Promise<ReturnType<typeof unpack>> {
  const { filesOf } = await recordedJob(job).job();
  if (!failedReason) return unpack(returnvalue, (result) => filesOf(result, { folder }));
  throw new RunError("job-failed", `No worker finished it: ${shorten(failedReason, 400)}.`, {
    hint: "Look at the workers' output, and start the batch again.",
  });
}

function rejectionOn(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
}
