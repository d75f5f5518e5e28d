import { connect } from "../../batch/queue/connect.js";
import { work } from "../../batch/queue/work.js";
import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print } from "../../cli-kit/io.js";
import { findEndpoint } from "../../models/endpoint.js";
import { parseAddress } from "../../support/redis-address.js";

type Flags = { queue: string; baseUrl?: string; parallel?: number; concurrency?: number; lease?: number };

export async function run(_operands: string[], { queue, lease, ...own }: Flags, io: Io): Promise<number> {
  // A worker with a malformed address would take one cell after another, and fail each.
  if (own.baseUrl !== undefined) findEndpoint("ollama", own.baseUrl, {});
  const onNotice = (text: string) => print(io.stderr, [text]);
  const connection = await connect(parseAddress(queue), onNotice);
  try {
    await interruptibly("Another worker takes over its cells.", (signal) =>
      work(connection, { ...own, leaseSeconds: lease, signal, onNotice }),
    );
    return EXIT.done;
  } finally {
    connection.redis.disconnect();
  }
}
