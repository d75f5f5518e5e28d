import { z } from "zod";
import { own } from "../support/json.js";
import type { Usage } from "./model.js";

const perMillion = z.number().min(0);

/** Dollars per million tokens, by PROVIDER:NAME. */
export const Prices = z.record(
  z.string(),
  z.strictObject({ input: perMillion, output: perMillion, cachedInput: perMillion.optional() }),
);
export type Prices = z.infer<typeof Prices>;

/** What some usage costs, in dollars. */
export type Price = (usage: Usage) => number;

/** The user's price, else the vendor's list price from a maintained package. Undefined means unknown, never free. */
export async function priceOf(model: string, prices: Prices = {}): Promise<Price | undefined> {
  const given = own(prices, model);
  if (given) {
    const { input, output, cachedInput = input } = given;
    return (usage) =>
      ((usage.inputTokens - usage.cachedTokens) * input +
        usage.cachedTokens * cachedInput +
        usage.outputTokens * output) /
      1e6;
  }
  const [providerId, ...name] = model.split(":");
  if (providerId !== "openai" && providerId !== "anthropic") return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const listed = ({ inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens }: Usage) => {
    const cached = Math.min(cachedTokens, inputTokens);
    const usage = {
      input_tokens: inputTokens,
      cache_read_tokens: cached,
      cache_write_tokens: Math.min(cacheWriteTokens, inputTokens - cached),
      output_tokens: outputTokens,
    };
    return calcPrice(usage, name.join(":"), { providerId })?.total_price;
  };
  // A model that is listed at no price at all is as good as unlisted.
  return listed({ inputTokens: 1000, cachedTokens: 0, outputTokens: 1000 }) ? (usage) => listed(usage) ?? 0 : undefined;
}
