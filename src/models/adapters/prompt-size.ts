import { sum } from "../../support/collections.js";
import type { Message, Prompt, Usage } from "../model.js";

/** No context window is this small, so a lower count is a server that does not count. */
const SMALLEST_WINDOW_TOKENS = 500;
/** A word takes one token or more. The margin is for tokenizers that join a few. */
const LEAST_TOKENS_PER_WORD = 0.8;
/** What a chat template puts around one message, and around the whole prompt with its tools. */
const TEMPLATE_TOKENS = { message: 30, prompt: 200 };
/** What a server keeps of a prompt's start, or holds back for the reply, when it cuts by tokens. */
const SLACK_TOKENS = 32;

/** Whether a server counted fewer tokens than the prompt can have. It needs no context length, and misses a small cut. */
export function wasPromptCut(prompt: Prompt, inputTokens: number): boolean {
  return inputTokens >= SMALLEST_WINDOW_TOKENS && isTooFew(prompt, inputTokens);
}

/**
 * Whether a server with this context length can have dropped anything. Ollama drops the oldest messages until the rest
 * fit, then tokens, and counts only what it kept. With no tokenizer at hand, a prompt near the limit counts as cut.
 */
export function mayBeCut(prompt: Prompt, { inputTokens, outputTokens }: Usage, contextLength: number): boolean {
  // The reply itself pushed the start of the prompt out.
  if (inputTokens + outputTokens > contextLength) return true;
  const fixed = mostTokens(prompt.system + JSON.stringify(prompt.tools ?? "")) + TEMPLATE_TOKENS.prompt;
  const sizes = prompt.messages.map((message) => mostTokens(textOf(message)) + TEMPLATE_TOKENS.message);
  const mostFrom = (first: number) => fixed + sum(sizes.slice(first));
  if (mostFrom(0) <= contextLength) return false;
  if (isTooFew(prompt, inputTokens)) return true;

  // A message is dropped only if it would not fit beside those after it, and then the count is theirs alone.
  const mayBeDropped = (size: number, index: number) =>
    inputTokens + size > contextLength && inputTokens <= mostFrom(index + 1);
  // A last message that is too long by itself is cut to the whole length or, by newer servers, to half of it.
  const isAtMark = [contextLength, contextLength / 2].some((mark) => Math.abs(inputTokens - mark) <= SLACK_TOKENS);
  return sizes.slice(0, -1).some(mayBeDropped) || (isAtMark && mostFrom(sizes.length - 1) > contextLength);
}

function isTooFew({ system, messages }: Prompt, inputTokens: number): boolean {
  // Counting words is slow, and seldom needed: no text has more of them than half its length, rounded up.
  const mostWords = messages.reduce((most, { text }) => most + (text.length + 1) / 2, (system.length + 1) / 2);
  if (inputTokens >= mostWords * LEAST_TOKENS_PER_WORD) return false;
  const sent = [system, ...messages.map(({ text }) => text)].join(" ");
  const words = sent.match(/[\p{L}\p{M}\p{N}]{1,16}/gu)?.length ?? 0;
  return inputTokens < words * LEAST_TOKENS_PER_WORD;
}

/** A token for every byte, except that two small letters share one, and a space before a letter is free. */
function mostTokens(text: string): number {
  return Buffer.byteLength(text.replace(/ ?(?:[a-z]{1,2}|[A-Z])/g, "."));
}

function textOf(message: Message): string {
  return message.role === "assistant" ? message.text + JSON.stringify([message.calls, message.raw]) : message.text;
}
