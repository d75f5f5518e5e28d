import { setTimeout as sleep } from "node:timers/promises";
import type { Send } from "../adapters/adapter.js";
import { Fault } from "../fault.js";
import { ModelFailure } from "../model.js";

type Policy = { name: string; retries: number; onRetry: (cause: string) => void };

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 8000;
const MAX_RETRY_AFTER_MS = 60_000;

/** The one retry policy. A fault that outlasts it becomes a `ModelFailure`, or a `RunError` if it dooms every call. */
export function withRetries(send: Send, { name, retries, onRetry }: Policy): Send {
  return async (request, signal) => {
    for (let retried = 0; ; retried++) {
      try {
        return await send(request, signal);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Fault)) throw error;
        if (error.kind === "final" || retried >= retries) {
          const attempts = retried > 0 ? ` after ${retried + 1} attempts` : "";
          throw error.particulars.fatal ?? new ModelFailure(`${name} failed${attempts}: ${error.detail}`);
        }
        onRetry(error.detail);
        await sleep(delayMs(error, retried), undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  };
}

export function delayMs({ particulars: { retryAfterMs } }: Fault, retried: number): number {
  if (retryAfterMs !== undefined) return Math.min(retryAfterMs, MAX_RETRY_AFTER_MS);
  return Math.min(FIRST_BACKOFF_MS * 2 ** retried, MAX_BACKOFF_MS) * (1 - Math.random() / 4);
}
