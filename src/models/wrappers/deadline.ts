import type { Adapter } from "../adapters/adapter.js";
import { Fault } from "../fault.js";

/** Gives each attempt a signal of its own, which also covers the body and keeps the SDKs' listeners off a shared one. */
export function withDeadline(adapter: Adapter, timeoutMs: number): Adapter {
  return async (request, signal) => {
    signal.throwIfAborted();
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal.addEventListener("abort", abort);
    try {
      return await adapter(request, attempt.signal);
    } catch (error) {
      signal.throwIfAborted();
      throw attempt.signal.aborted ? new Fault("transient", `timed out after ${timeoutMs / 1000} s`) : error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  };
}
