import { RunError } from "../support/errors.js";
import type { Usage } from "./model.js";

export type Caps = { maxCalls?: number; maxTokens?: number; maxCost?: number };
export type Cost = { tokens: number; dollars: number };

/**
 * The books of a run. A request is entered at the most that it can cost before it is sent, and corrected when its
 * reply says what it did cost. So a request that is in flight, timed out or was killed can never overshoot a cap.
 */
export type BudgetEntry =
  | { type: "sent"; request: number; model: string; most: Cost }
  | { type: "settled"; request: number; model: string; usage: Usage; dollars?: number };

/** No further request fits under a cap. */
export class CapReached extends RunError {}

/** Call it once when the request has ended: with what it cost, or with nothing if that is unknown. */
type Settle = (paid?: { usage: Usage; dollars?: number }) => void;

/** Resolves once the request may be sent. It waits while others in flight might leave room, and else rejects. */
export type Budget = (model: string, most: Cost, signal: AbortSignal) => Promise<Settle>;

export function createBudget(
  caps: Caps,
  earlier: readonly BudgetEntry[],
  record: (entry: BudgetEntry) => void,
): Budget {
  const used = { calls: 0, tokens: 0, dollars: 0 };
  const unsettled = new Map<number, Cost>();
  const waiting: (() => void)[] = [];
  let inFlight = 0;

  function enter(entry: BudgetEntry): void {
    const before = unsettled.get(entry.request) ?? { tokens: 0, dollars: 0 };
    const now =
      entry.type === "sent"
        ? entry.most
        : { tokens: entry.usage.inputTokens + entry.usage.outputTokens, dollars: entry.dollars ?? 0 };
    used.tokens += now.tokens - before.tokens;
    used.dollars += now.dollars - before.dollars;
    if (entry.type === "sent") {
      used.calls++;
      unsettled.set(entry.request, entry.most);
    } else unsettled.delete(entry.request);
  }
  for (const entry of earlier) enter(entry);

  function exceeded(most: Cost): string | undefined {
    const { maxCalls = Infinity, maxTokens = Infinity, maxCost = Infinity } = caps;
    if (used.calls + 1 > maxCalls) return `--max-calls ${maxCalls} is reached.`;
    if (used.tokens + most.tokens > maxTokens) {
      return `--max-tokens ${maxTokens} is reached: ${used.tokens} are used, and the next call could take ${most.tokens}.`;
    }
    if (used.dollars + most.dollars <= maxCost) return undefined;
    return `--max-cost ${maxCost} is reached: $${used.dollars.toFixed(4)} is spent, and the next call could cost $${most.dollars.toFixed(4)}.`;
  }

  async function reserve(model: string, most: Cost, signal: AbortSignal): Promise<Settle> {
    for (let cap = exceeded(most); cap !== undefined; cap = exceeded(most)) {
      const hint = "Raise the cap. A lower --max-output-tokens also lets calls go nearer to it.";
      if (inFlight === 0) throw new CapReached("cap-reached", cap, { hint });
      await new Promise<void>((wake) => waiting.push(wake));
      signal.throwIfAborted();
    }
    const request = used.calls;
    const sent: BudgetEntry = { type: "sent", request, model, most };
    record(sent);
    enter(sent);
    inFlight++;
    return (paid) => {
      inFlight--;
      for (const wake of waiting.splice(0)) wake();
      if (!paid) return;
      const settled: BudgetEntry = { type: "settled", request, model, ...paid };
      enter(settled);
      record(settled);
    };
  }
  return reserve;
}
