import type { Send } from "../adapters/adapter.js";

/** Asks once more, with twice the room, when reasoning used up the allowance before any answer began. */
export function withMoreRoom(send: Send, onRetry: (cause: string) => void): Send {
  return async (request, signal) => {
    const first = await send(request, signal);
    if (first.stop !== "truncated" || first.text.trim() !== "") return first;
    onRetry(`no answer within ${request.maxOutputTokens} output tokens`);
    const second = await send({ ...request, maxOutputTokens: request.maxOutputTokens * 2 }, signal);
    const cacheWriteTokens = (first.usage.cacheWriteTokens ?? 0) + (second.usage.cacheWriteTokens ?? 0);
    const usage = {
      inputTokens: first.usage.inputTokens + second.usage.inputTokens,
      cachedTokens: first.usage.cachedTokens + second.usage.cachedTokens,
      ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
      outputTokens: first.usage.outputTokens + second.usage.outputTokens,
    };
    return { ...second, usage };
  };
}
