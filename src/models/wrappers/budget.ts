import type { Adapter, Request } from "../adapters/adapter.js";
import type { Budget, Cost } from "../budget.js";
import { Fault } from "../fault.js";
import { NO_USAGE, type Usage } from "../model.js";
import type { Price } from "../prices.js";

/** What vendors add of their own, such as the text that explains tools. */
const OVERHEAD_TOKENS = 1000;

/** Puts every attempt through the books, retries included. */
export function withBudget(adapter: Adapter, model: string, budget: Budget, price: Price | undefined): Adapter {
  return async (request, signal) => {
    signal.throwIfAborted();
    const settle = await budget(model, mostFor(request, price), signal);
    let usage: Usage | undefined;
    try {
      const reply = await adapter(request, signal);
      // A server that reports no usage has not made the call free.
      const isReported = reply.usage.inputTokens + reply.usage.outputTokens > 0;
      usage = isReported ? reply.usage : undefined;
      return reply;
    } catch (error) {
      // A request that was answered with an error, or never arrived, is not billed. One that timed out may be.
      const { status, fatal } = error instanceof Fault ? error.particulars : {};
      if (fatal !== undefined || (status ?? 0) >= 300) usage = NO_USAGE;
      throw error;
    } finally {
      settle(usage && { usage, dollars: price?.(usage) });
    }
  };
}

/** No token is shorter than a byte. */
function mostFor(request: Request, price: Price | undefined): Cost {
  const inputTokens = Buffer.byteLength(JSON.stringify(request)) + OVERHEAD_TOKENS;
  const plain = { inputTokens, cachedTokens: 0, outputTokens: request.maxOutputTokens };
  const ways = [plain, { ...plain, cacheWriteTokens: inputTokens }, { ...plain, cachedTokens: inputTokens }];
  return { tokens: inputTokens + plain.outputTokens, dollars: Math.max(...ways.map((usage) => price?.(usage) ?? 0)) };
}
