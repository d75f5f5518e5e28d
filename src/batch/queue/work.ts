import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import type { Job } from "bullmq";
import { MamaError, messageOf } from "../../support/errors.js";
import { withoutPassword } from "../../support/redis-address.js";
import { shorten } from "../../support/text.js";
import { NO_PROGRESS } from "../events.js";
import { causeOf } from "../outcome.js";
import { playCell } from "../play-cell.js";
import { type Bundle, pack } from "./bundle.js";
import { briefly, QUEUE, type QueueConnection } from "./connect.js";
import { openJob } from "./job.js";
import { repliesOf } from "./replies.js";

type WorkOptions = {
  baseUrl?: string;
  concurrency?: number;
  parallel?: number;
  leaseSeconds?: number;
  signal: AbortSignal;
  onNotice(text: string): void;
};

const SEND_EVERY_MS = 250;
/** A cell that kills every worker that takes it must not go round for ever. */
const MAX_TAKEOVERS = 3;
const STOP_MS = 15_000;
const WORKER = shorten(`${hostname()}:${process.pid}`, 200);

/** Plays cells from the queue until `signal` aborts, and then hands back those that it has begun. */
export async function work(connection: QueueConnection, options: WorkOptions): Promise<void> {
  const { bullmq, redis, address } = connection;
  const { parallel = 1, leaseSeconds = 60, signal, onNotice } = options;
  const playing = new Set<Promise<unknown>>();
  const worker = new bullmq.Worker(
    QUEUE,
    (job, token = "") => {
      const bundle = playJob(connection, job, token, options);
      playing.add(bundle);
      return bundle.finally(() => playing.delete(bundle));
    },
    {
      connection: redis,
      concurrency: parallel,
      lockDuration: leaseSeconds * 1000,
      stalledInterval: leaseSeconds * 500,
      maxStalledCount: MAX_TAKEOVERS,
    },
  );
  worker.on("error", (error) => {
    if (redis.status === "ready" && !signal.aborted) onNotice(withoutPassword(address, messageOf(error)));
  });
  onNotice(`Worker ${WORKER} is waiting for cells from ${address.shown}.`);
  if (!signal.aborted) await once(signal, "abort");
  await briefly(worker.pause(true));
  await briefly(Promise.allSettled(playing), STOP_MS);
  await briefly(worker.close(redis.status !== "ready"));
}

async function playJob(
  { bullmq, redis }: QueueConnection,
  job: Job,
  token: string,
  options: WorkOptions,
): Promise<Bundle> {
  const { onNotice } = options;
  const name = shorten(job.name, 200);
  const folder = mkdtempSync(join(tmpdir(), "mama-worker-"));
  const lost = new AbortController();
  const signal = AbortSignal.any([options.signal, lost.signal]);
  let progress = NO_PROGRESS;
  let timer: NodeJS.Timeout | undefined;
  try {
    const sendReplies = await repliesOf(redis, String(job.id)).takeOver(folder, token);
    onNotice(`${name}: ${job.attemptsStarted > 1 ? "taken over" : "started"}`);
    const send = async () => {
      if (await sendReplies()) await job.updateProgress({ ...progress, worker: WORKER });
      else lost.abort();
    };
    let sending: Promise<unknown> | undefined;
    timer = setInterval(() => {
      // What could not be sent now goes with the next.
      sending ??= send()
        .catch(() => {})
        .finally(() => (sending = undefined));
    }, SEND_EVERY_MS);

    const error = await openJob(job.data, options)
      .then((cell) => playCell(cell, folder, { signal, onProgress: (latest) => (progress = latest) }))
      .catch(errorOf);
    clearInterval(timer);
    await send();

    if (lost.signal.aborted || (error && signal.aborted)) {
      if (!lost.signal.aborted) await job.moveToWait(token);
      onNotice(`${name}: ${lost.signal.aborted ? "lost to another worker" : "handed back"}`);
      throw new bullmq.WaitingError();
    }
    onNotice(`${name}: ${error ? `stopped. ${error.message}` : "played"}`);
    return { files: pack(folder), ...(error && { error }) };
  } finally {
    clearInterval(timer);
    rmSync(folder, { recursive: true, force: true });
  }
}

function errorOf(error: unknown): NonNullable<Bundle["error"]> {
  const code = error instanceof MamaError ? error.code : "bug";
  return { code, message: shorten(`On worker ${WORKER}: ${causeOf(error)}`, 4000) };
}
