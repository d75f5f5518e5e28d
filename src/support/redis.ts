import type { Redis, RedisOptions } from "ioredis";
import { messageOf, RunError } from "./errors.js";
import { type Address, withoutPassword } from "./redis-address.js";

type Use = { name: "queue" | "state"; options: Omit<RedisOptions, "replyMapping">; onNotice(text: string): void };

const RETRY_MS = 1000;

/** Fails at once if the server cannot be used. Once it has been, the client connects again whenever it is cut off. */
export async function connectRedis(Client: typeof Redis, address: Address, use: Use): Promise<Redis> {
  const subject = `The ${use.name} at ${address.shown}`;
  let state: "new" | "up" | "down" = "new";
  let failure: unknown;
  const redis = new Client({
    ...address.options,
    ...use.options,
    lazyConnect: true,
    retryStrategy: () => (state === "new" ? null : RETRY_MS),
  });
  redis.on("error", (error) => {
    failure ??= error;
  });
  const unusable = (cause: string, hint: string) => {
    redis.disconnect();
    return new RunError(`no-${use.name}`, `${subject} cannot be used: ${cause}`, { hint });
  };
  // A database that does not exist is only an event, after which the client would go on in database 0.
  await redis
    .connect()
    .then(() => redis.select(address.options.db))
    .catch((error) => {
      const cause = withoutPassword(address, messageOf(failure ?? error) || "nothing answered");
      throw unusable(cause, "Check that Redis is running there, and the password.");
    });
  // Two keys of different slots, since a proxy in front of a cluster does not say what it is.
  const objection = await redis.exists("mama:a", "mama:b").then(() => "", messageOf);
  if (/^(CROSSSLOT|MOVED|CLUSTERDOWN)/.test(objection))
    throw unusable("it is a Redis Cluster.", "Give the address of a Redis server that is not in cluster mode.");
  state = "up";
  redis.on("reconnecting", () => {
    if (state === "up") use.onNotice(`${subject} does not answer. Waiting for it.`);
    state = "down";
  });
  redis.on("ready", () => {
    if (state === "down") use.onNotice(`${subject} is back.`);
    state = "up";
  });
  return redis;
}
