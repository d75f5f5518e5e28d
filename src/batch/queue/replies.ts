import { createReadStream, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Redis } from "ioredis";
import { FILES } from "../../runs/archive/archive.js";
import { MAX_FILE_BYTES, replaceFile, tooLarge } from "./bundle.js";
import { QUEUE } from "./connect.js";

/**
 * A queued cell's paid calls, kept in Redis while it plays. A run follows from its replies, so whoever takes over a
 * dead worker's cell resumes it, and its caps go on counting.
 */
export function repliesOf(redis: Redis, jobId: string) {
  const key = `${QUEUE}:replies:${jobId}`;
  const owner = `${QUEUE}:owner:${jobId}`;

  async function fetch(): Promise<Buffer | null> {
    if ((await redis.strlen(key)) > MAX_FILE_BYTES) throw tooLarge(FILES.replies);
    return redis.getBuffer(key);
  }

  return {
    /** For the submitter, before it adds the job. */
    async upload(folder: string): Promise<void> {
      const file = join(folder, FILES.replies);
      if (existsSync(file) && statSync(file).size > MAX_FILE_BYTES) throw tooLarge(FILES.replies);
      await redis.set(key, wholeLines(existsSync(file) ? readFileSync(file) : Buffer.alloc(0)));
    },

    /** For the submitter. Replies are only ever added, so a folder that was resumed by hand keeps its longer file. */
    async download(): Promise<(folder: string) => void> {
      const bytes = await fetch();
      return (folder) => {
        const file = join(folder, FILES.replies);
        if (bytes && bytes.length > (existsSync(file) ? wholeLines(readFileSync(file)).length : 0))
          replaceFile(file, bytes);
      };
    },

    remove: () => redis.del(key, owner),

    /** For a worker. Gives the function that sends what is new, which says whether the cell is still this worker's. */
    async takeOver(folder: string, token: string): Promise<() => Promise<boolean>> {
      const file = join(folder, FILES.replies);
      await redis.set(owner, token);
      const earlier = await fetch();
      if (earlier?.length) writeFileSync(file, earlier);
      let sent = earlier?.length ?? 0;
      return async () => {
        const start = sent;
        const fresh = wholeLines(existsSync(file) ? await buffer(createReadStream(file, { start })) : Buffer.alloc(0));
        const isOwner = (await redis.eval(WRITE_IF_OWNER, 2, key, owner, token, start, fresh)) === 1;
        sent = Math.max(sent, start + fresh.length);
        return isOwner;
      };
    },
  };
}

/** It writes at an offset, so that a command that is sent again after a lost connection changes nothing. */
const WRITE_IF_OWNER = `
if redis.call("GET", KEYS[2]) ~= ARGV[1] then return 0 end
redis.call("SETRANGE", KEYS[1], ARGV[2], ARGV[3])
return 1`;

function wholeLines(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
}
