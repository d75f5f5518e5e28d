import type { Redis } from "ioredis";
import { messageOf, RunError, UserError } from "../../support/errors.js";
import { type Address, withoutPassword } from "./address.js";

export const QUEUE = "mama";

export type Connection = { bullmq: typeof import("bullmq"); redis: Redis; address: Address };

const RETRY_MS = 1000;

/** Fails at once if the server cannot be reached. Once it has been, commands wait for it to come back. */
export async function connect(address: Address, onNotice: (text: string) => void): Promise<Connection> {
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch(explainMissing);
  let state: "new" | "up" | "down" = "new";
  let failure: unknown;
  const redis = new Redis({
    ...address.options,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => (state === "new" ? null : RETRY_MS),
  });
  redis.on("error", (error) => {
    failure ??= error;
  });
  // A database that does not exist is only an event, after which the client would go on in database 0.
  await redis
    .connect()
    .then(() => redis.select(address.options.db))
    .catch((error) => {
      redis.disconnect();
      const cause = withoutPassword(address, messageOf(failure ?? error) || "nothing answered");
      throw new RunError("no-queue", `The queue at ${address.shown} cannot be used: ${cause}`, {
        hint: "Check that Redis is running there, and the password.",
      });
    });
  state = "up";
  redis.on("reconnecting", () => {
    if (state === "up") onNotice(`The queue at ${address.shown} does not answer. Waiting for it.`);
    state = "down";
  });
  redis.on("ready", () => {
    if (state === "down") onNotice(`The queue at ${address.shown} is back.`);
    state = "up";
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
