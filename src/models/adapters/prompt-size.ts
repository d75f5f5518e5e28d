import type { Prompt } from "../model.js";

/** No context window is this small, so a lower count is a server that does not count. */
const SMALLEST_WINDOW_TOKENS = 500;
/** A word takes one token or more. The margin is for tokenizers that join a few. */
const LEAST_TOKENS_PER_WORD = 0.8;

/** Whether a server counted fewer tokens than the prompt can have: Ollama drops what does not fit, and says nothing. */
export function wasPromptCut({ system, messages }: Prompt, inputTokens: number): boolean {
  if (inputTokens < SMALLEST_WINDOW_TOKENS) return false;
  // Counting words is slow, and seldom needed: no text has more of them than half its length, rounded up.
  const mostWords = messages.reduce((most, { text }) => most + (text.length + 1) / 2, (system.length + 1) / 2);
  if (inputTokens >= mostWords * LEAST_TOKENS_PER_WORD) return false;
  const sent = [system, ...messages.map(({ text }) => text)].join(" ");
  const words = sent.match(/[\p{L}\p{M}\p{N}]{1,16}/gu)?.length ?? 0;
  return inputTokens < words * LEAST_TOKENS_PER_WORD;
}
