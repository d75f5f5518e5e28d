import type { Redis } from "ioredis";
import { UserError } from "../../support/errors.js";
import { connectRedis } from "../../support/redis.js";
import type { Address } from "../../support/redis-address.js";

export const QUEUE = "mama";

export type QueueConnection = { bullmq: typeof import("bullmq"); redis: Redis; address: Address };

/** Fails at once if the server cannot be reached. Once it has been, commands wait for it to come back. */
export async function connect(address: Address, onNotice: (text: string) => void): Promise<QueueConnection> {
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch(explainMissing);
  const redis = await connectRedis(Redis, address, {
    name: "queue",
    options: { maxRetriesPerRequest: null },
    onNotice,
  });
  return { bullmq, redis, address };
}

/** Resolves to nothing if the server takes too long, so that stopping never waits for one that is gone. */
export async function briefly<T>(pending: Promise<T>, ms = 5000): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), ms);
  });
  return Promise.race([pending.catch(() => undefined), late]).finally(() => clearTimeout(timer));
}

function explainMissing(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
  throw new UserError("no-bullmq", "--queue needs the packages bullmq and ioredis, which are optional.", {
    hint: "Install them beside mama-harden: npm install bullmq@6 ioredis@6 (with -g, if mama is global).",
    cause,
  });
}
