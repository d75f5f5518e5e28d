import { setMaxListeners } from "node:events";
import PQueue from "p-queue";
import type { Send } from "../adapters/adapter.js";
import { Fault } from "../fault.js";

/** Everything that one throttle wraps shares its limit. */
export type Throttle = (send: Send) => Send;

/** Keeps at most `most` requests in flight. Throttling halves the number, and each round of successes adds one back. */
export function createThrottle(most: number): Throttle {
  const queue = new PQueue({ concurrency: most });
  let allowed = most;
  let cuts = 0;

  const allow = (requests: number): void => {
    allowed = Math.min(most, Math.max(1, requests));
    queue.concurrency = Math.floor(allowed);
  };

  const sendAndAdjust = async (send: Send, ...[request, signal]: Parameters<Send>) => {
    const cutsAtStart = cuts;
    try {
      const reply = await send(request, signal);
      allow(allowed + 1 / allowed);
      return reply;
    } catch (error) {
      // Requests that were in flight together report the same congestion.
      if (error instanceof Fault && error.kind === "throttled" && cuts === cutsAtStart) {
        cuts++;
        allow(allowed / 2);
      }
      throw error;
    }
  };

  return (send) => (request, signal) => {
    // Every waiting call of a run listens to one signal, which Node would report as a leak.
    setMaxListeners(0, signal);
    return queue.add(() => sendAndAdjust(send, request, signal), { signal });
  };
}
