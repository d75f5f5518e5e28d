import { z } from "zod";
import { isObject, type Json, type JsonObject } from "../../support/json.js";
import type { Protocol } from "../endpoint.js";
import type { Message, ToolCall } from "../model.js";

export type AssistantMessage = Extract<Message, { role: "assistant" }>;

const Block = z.custom<JsonObject>(isObject);

export const Tokens = z
  .number()
  .nonnegative()
  .nullish()
  .transform((tokens) => tokens ?? 0);

/** How both of OpenAI's APIs break down the input tokens. */
export const InputDetails = z
  .object({ cached_tokens: Tokens, cache_write_tokens: Tokens })
  .nullish()
  .transform((details) => ({
    cachedTokens: details?.cached_tokens ?? 0,
    ...(details?.cache_write_tokens ? { cacheWriteTokens: details.cache_write_tokens } : {}),
  }));

/** A block of a type that we do not read, but send back. A malformed block of a known type does not pass as one. */
export function otherBlock(known: readonly string[]): z.ZodType<{ type: "other" }> {
  return z.object({ type: z.string().refine((type) => !known.includes(type)) }).transform(() => ({ type: "other" }));
}

/** Parses a block and keeps it as it came too. */
export function keepingRaw<T>(schema: z.ZodType<T>): z.ZodType<{ value: T; raw: JsonObject }> {
  return z.preprocess((block) => ({ value: block, raw: block }), z.object({ value: schema, raw: Block }));
}

export function toRaw(protocol: Protocol, blocks: JsonObject[]): Json {
  return { protocol, blocks };
}

/** The blocks that this protocol gave for a message. Another protocol's mean nothing to it. */
export function fromRaw(protocol: Protocol, { raw }: AssistantMessage): JsonObject[] | undefined {
  const blocks = isObject(raw) && raw.protocol === protocol ? raw.blocks : undefined;
  return Array.isArray(blocks) && blocks.every(isObject) ? blocks : undefined;
}

/**
 * The blocks with each call as the conversation has it, since its id or arguments may have needed repair.
 * Gives nothing when the two disagree on the number of calls, as a call without a result is rejected.
 */
export function withCalls(
  blocks: JsonObject[] | undefined,
  callType: string,
  calls: ToolCall[],
  encode: (call: ToolCall) => JsonObject,
): JsonObject[] | undefined {
  const callBlocks = blocks?.filter(({ type }) => type === callType);
  if (callBlocks?.length !== calls.length) return undefined;
  return blocks?.map((block) => {
    const call = calls[callBlocks.indexOf(block)];
    return call ? { ...block, ...encode(call) } : block;
  });
}
