import type { Json, JsonObject } from "../support/json.js";

/**
 * One call to a language model. A refusal is an ordinary reply.
 * Rejects with `ModelFailure` when this call failed, with `RunError` when every later one would too (a dead key, an
 * empty quota, an unknown model), and with the signal's reason when `signal` aborts.
 */
export type Model = (prompt: Prompt, call: CallOptions) => Promise<Reply>;

export type CallOptions = {
  /** Tells apart repeats of one prompt, so that a cache never turns one reply into several samples. */
  sample: string;
  /** Calls with the same key and the same prompt are one sample, so the first reply answers them all. */
  reuseKey?: string;
  signal: AbortSignal;
};

export type Prompt = {
  system: string;
  messages: Message[];
  /** Names are as the user wrote them; the model layer maps them to what a provider accepts, and back. */
  tools?: ToolSpec[];
  /**
   * Asks for one JSON object of this shape. Never given together with `tools`.
   * The schema is added to the system text, unless `explained` says that the text already spells the shape out.
   */
  output?: { name: string; schema: JsonObject; explained?: boolean };
};

export type ToolSpec = { name: string; description: string; parameters: JsonObject };

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: ToolCall[]; raw?: Json }
  | { role: "tool"; id: string; text: string };

/** `broken` holds the argument text when it was no JSON object; `args` is then empty and the call must not run. */
export type ToolCall = { id: string; name: string; args: JsonObject; broken?: string };

export type Reply = {
  /** The final answer, without any reasoning. */
  text: string;
  calls: ToolCall[];
  /** `refused` covers the model's own refusal and a provider's filter; `truncated` means it ran out of room. */
  stop: "done" | "refused" | "truncated";
  usage: Usage;
  /** The provider's own blocks (reasoning, signatures), which go back untouched on the next turn. */
  raw?: Json;
  /** From a model that was connected for embeddings: one for each message of the prompt. Use `embed` to get them. */
  vectors?: number[][];
};

/** `inputTokens` includes the cached ones, for every provider. */
export type Usage = { inputTokens: number; cachedTokens: number; cacheWriteTokens?: number; outputTokens: number };

export const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

/** One call failed for good, after its retries. It leaves an episode unscored, and the run goes on. */
export class ModelFailure extends Error {
  override name = "ModelFailure";
}
