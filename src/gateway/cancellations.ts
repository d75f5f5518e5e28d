import type { RequestId } from "@modelcontextprotocol/server";
import type { AgentSession } from "./episodes.js";

export type Cancellations = ReturnType<typeof createCancellations>;

/** The agents' calls in progress. A cancellation comes in an HTTP request of its own, and names the call by its id. */
export function createCancellations() {
  const running = new Set<{ name: string; controller: AbortController }>();
  const nameOf = ({ held, agent }: AgentSession, id: RequestId | undefined) => JSON.stringify([held.id, agent, id]);
  return {
    async during<T>(caller: AgentSession, id: RequestId, job: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
      const call = { name: nameOf(caller, id), controller: new AbortController() };
      running.add(call);
      return job(call.controller.signal).finally(() => running.delete(call));
    },
    /** Two clients with one token may use the same id. Both calls are then withdrawn, which runs neither. */
    cancel(caller: AgentSession, id: RequestId | undefined): void {
      const name = nameOf(caller, id);
      for (const call of running) if (call.name === name) call.controller.abort();
    },
  };
}
