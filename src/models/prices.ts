import { z } from "zod";
import { own } from "../support/json.js";
import type { Usage } from "./model.js";

const perMillion = z.number().min(0);
/** What writing to a cache costs beside plain input, at the vendors that charge for it. */
const CACHE_WRITE_FACTOR = 1.25;

/** Dollars per million tokens, by PROVIDER:NAME. */
export const Prices = z.record(
  z.string(),
  z.strictObject({
    input: perMillion,
    output: perMillion,
    cachedInput: perMillion.optional(),
    cacheWrite: perMillion.optional(),
  }),
);
export type Prices = z.infer<typeof Prices>;

/** What some usage costs, in dollars. */
export type Price = (usage: Usage) => number;

/** The user's price, else the vendor's list price from a maintained package. Undefined means unknown, never free. */
export async function priceOf(model: string, prices: Prices = {}): Promise<Price | undefined> {
  const given = own(prices, model);
  if (given) {
    const { input, output, cachedInput = input, cacheWrite = input * CACHE_WRITE_FACTOR } = given;
    return (usage) => {
      const { read, written } = cacheUse(usage);
      const plain = usage.inputTokens - read - written;
      return (plain * input + read * cachedInput + written * cacheWrite + usage.outputTokens * output) / 1e6;
    };
  }
  const [providerId, ...name] = model.split(":");
  if (providerId !== "openai" && providerId !== "anthropic") return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const listed = (usage: Usage) => {
    const { read, written } = cacheUse(usage);
    const tokens = {
      input_tokens: usage.inputTokens,
      cache_read_tokens: read,
      cache_write_tokens: written,
      output_tokens: usage.outputTokens,
    };
    return calcPrice(tokens, name.join(":"), { providerId })?.total_price;
  };
  // A model that is listed at no price at all is as good as unlisted.
  return listed({ inputTokens: 1000, cachedTokens: 0, outputTokens: 1000 }) ? (usage) => listed(usage) ?? 0 : undefined;
}

/** Some servers count more cached tokens than there was input. */
function cacheUse({ inputTokens, cachedTokens, cacheWriteTokens = 0 }: Usage): { read: number; written: number } {
  const read = Math.min(cachedTokens, inputTokens);
  return { read, written: Math.min(cacheWriteTokens, inputTokens - read) };
}
