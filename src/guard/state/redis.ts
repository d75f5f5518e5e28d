import { randomBytes } from "node:crypto";
import { UserError } from "../../support/errors.js";
import { connectRedis } from "../../support/redis.js";
import { parseAddress } from "../../support/redis-address.js";
import type { Store, StoreLog } from "./store.js";

const PREFIX = "mama:state";
// A call fails closed rather than wait for a server that is away. What may have arrived is never sent again.
const OPTIONS = { enableOfflineQueue: false, autoResendUnfulfilledCommands: false, commandTimeout: 10_000 };

// Its id tells a list from a later one of the same name.
const SAME_LIST = `
local first = redis.call("HGET", KEYS[1], "id") or ""
local length = tonumber(redis.call("HGET", KEYS[1], "length") or "0")`;

const READ = `${SAME_LIST}
if ARGV[1] ~= "" and (first ~= ARGV[1] or length < tonumber(ARGV[2])) then return false end
local found = {first}
for index = tonumber(ARGV[2]), length - 1 do found[#found + 1] = redis.call("HGET", KEYS[1], index) end
return found`;

const APPEND = `${SAME_LIST}
if first ~= ARGV[1] or length ~= tonumber(ARGV[2]) then return 0 end
if length > 0 then
  redis.call("HSET", KEYS[1], length, ARGV[3], "length", length + 1)
  return 1
end
redis.call("HSET", KEYS[1], 0, ARGV[3], "length", 1, "id", ARGV[4])
local now = redis.call("TIME")[1] * 1000
redis.call("ZREMRANGEBYSCORE", KEYS[2], "-inf", now)
redis.call("ZADD", KEYS[2], ARGV[5] == "" and "+inf" or now + ARGV[5], KEYS[1])
if ARGV[5] ~= "" then redis.call("PEXPIRE", KEYS[1], ARGV[5]) end
return 1`;

/** A store in Redis, which replicas can share. A list is a hash from each entry's index to its JSON. */
export async function redisStore(place: string, onNotice: (text: string) => void): Promise<Store> {
  const address = parseAddress(place, process.env, "state");
  const { Redis } = await import("ioredis").catch(explainMissing);
  const redis = await connectRedis(Redis, address, { name: "state", options: OPTIONS, onNotice });
  const policy = /maxmemory_policy:(\S+)/.exec(await redis.info("memory").catch(() => ""))?.[1] ?? "noeviction";
  if (policy !== "noeviction")
    onNotice(`Redis may forget a limit when it is full, as its maxmemory-policy is ${policy}. Set it to noeviction.`);

  function log<Entry>(group: string, name: string): StoreLog<Entry> {
    const [key, index] = [`${PREFIX}:${group}:${name}`, `${PREFIX}:${group}`];
    let [id, seen] = ["", 0];
    return {
      async read() {
        const found = (await redis.eval(READ, 1, key, id, seen)) as string[] | null;
        if (!found) return "gone";
        const [first = "", ...texts] = found;
        const entries = texts.map((text) => JSON.parse(text));
        [id, seen] = [first, seen + texts.length];
        return entries;
      },
      async append(entry, keepUntil) {
        const named = id || randomBytes(9).toString("base64url");
        const lifeMs = keepUntil === undefined ? "" : Math.max(1, Math.ceil(keepUntil - Date.now()));
        if (!(await redis.eval(APPEND, 2, key, index, id, seen, JSON.stringify(entry), named, lifeMs))) return false;
        [id, seen] = [named, seen + 1];
        return true;
      },
      remove: async () => void (await Promise.all([redis.del(key), redis.zrem(index, key)])),
    };
  }

  return {
    log,
    async firsts(group) {
      const keys = await redis.zrange(`${PREFIX}:${group}`, "0", "-1");
      const texts = await Promise.all(keys.map((key) => redis.hget(key, "0")));
      return texts.flatMap((text) => (text === null ? [] : [JSON.parse(text)]));
    },
    check: async () => void (await redis.set(`${PREFIX}:health`, "", "EX", 60)),
    close: async () => redis.disconnect(),
  };
}

function explainMissing(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
  throw new UserError("no-ioredis", "State in Redis needs the package ioredis, which is optional.", {
    hint: "Install it beside mama-harden: npm install ioredis@6 (with -g, if mama is global).",
    cause,
  });
}
