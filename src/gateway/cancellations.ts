import type { RequestId } from "@modelcontextprotocol/server";

export type Cancellations = ReturnType<typeof createCancellations>;

/** One agent's calls in progress. A cancellation comes in an HTTP request of its own, and names the call by its id. */
export function createCancellations() {
  const running = new Set<{ id: RequestId; controller: AbortController }>();
  return {
    async during<T>(id: RequestId, job: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
      const call = { id, controller: new AbortController() };
      running.add(call);
      return job(call.controller.signal).finally(() => running.delete(call));
    },
    /** Two clients with one token may use the same id. Both calls are then withdrawn, which runs neither. */
    cancel(id: RequestId | undefined): void {
      for (const call of running) if (call.id === id) call.controller.abort();
    },
  };
}
