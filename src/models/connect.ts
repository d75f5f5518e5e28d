import { UserError } from "../support/errors.js";
import { suggest } from "../support/text.js";
import type { Adapter, Connection } from "./adapters/adapter.js";
import type { Budget } from "./budget.js";
import { type Env, findEndpoint, PROVIDERS, type Protocol, type Provider } from "./endpoint.js";
import type { Model } from "./model.js";
import type { Price } from "./prices.js";
import { proxyFor } from "./proxy.js";
import { withBudget } from "./wrappers/budget.js";
import { withChecks } from "./wrappers/checks.js";
import { withDeadline } from "./wrappers/deadline.js";
import { withMoreRoom } from "./wrappers/more-room.js";
import { withOutputFormat } from "./wrappers/output-format.js";
import { withRetries } from "./wrappers/retries.js";
import { createThrottle, type Throttle } from "./wrappers/throttle.js";
import { withWireTools } from "./wrappers/wire-tools.js";

export type ConnectOptions = {
  /** A model for `embeddings` is called through `embed`. The default is `replies`. */
  purpose?: "replies" | "embeddings";
  /** For `compatible` and `ollama`. The vendors ignore it, so that their keys cannot follow it. */
  baseUrl?: string;
  env?: Env;
  maxOutputTokens?: number;
  /** For each attempt, from the moment it leaves the queue. */
  timeoutSeconds?: number;
  concurrency?: number;
  retries?: number;
  /** Models that are connected with the same map share one limit per provider. */
  throttles?: Map<Provider, Throttle>;
  budget?: Budget;
  price?: Price;
  onRetry?: (retry: { model: string; cause: string }) => void;
};

const SECONDS_IN_A_DAY = 86_400;

const ADAPTERS: Record<Protocol | "embeddings", () => Promise<{ connect: (connection: Connection) => Adapter }>> = {
  responses: () => import("./adapters/responses.js"),
  messages: () => import("./adapters/messages.js"),
  chat: () => import("./adapters/chat.js"),
  embeddings: () => import("./adapters/embeddings.js"),
};

/** Sends nothing until the model is called. Connect once per name: the queue and what is learnt live in the result. */
export async function connectModel(name: string, options: ConnectOptions): Promise<Model> {
  const { provider, name: modelId } = parseModelName(name);
  const embeds = options.purpose === "embeddings";
  if (embeds && provider === "anthropic") {
    const hint = "Name an embedding model of openai, ollama or compatible, such as openai:text-embedding-3-small.";
    throw new UserError("no-embeddings", `Anthropic has no embeddings, so "${name}" cannot give any.`, { hint });
  }
  const env = options.env ?? process.env;
  const found = findEndpoint(provider, options.baseUrl, env);
  const endpoint = { ...found, proxy: proxyFor(found.url, env) };
  const { maxOutputTokens, timeoutMs, concurrency, retries } = limitsOf(options);
  const onRetry = (cause: string): void => options.onRetry?.({ model: name, cause });

  const { connect } = await ADAPTERS[embeds ? "embeddings" : endpoint.protocol]();
  const timed = withDeadline(connect({ endpoint, modelId, timeoutMs, onRetry }), timeoutMs);
  const attempt = withChecks(options.budget ? withBudget(timed, name, options.budget, options.price) : timed);
  const throttle = options.throttles?.get(provider) ?? createThrottle(concurrency);
  options.throttles?.set(provider, throttle);
  const queued = withOutputFormat(throttle(attempt), endpoint.protocol, onRetry);
  const send = withWireTools(withMoreRoom(withRetries(queued, { name, retries, onRetry }), onRetry));
  // Embeddings have no output tokens, so a budget sets none aside.
  return (prompt, { signal }) => send({ ...prompt, maxOutputTokens: embeds ? 0 : maxOutputTokens }, signal);
}

export function parseModelName(text: string): { provider: Provider; name: string } {
  const [prefix = "", ...rest] = text.split(":");
  const name = rest.join(":").trim();
  if (prefix === "" || name === "") {
    const hint = `Write PROVIDER:NAME, such as ollama:qwen3:8b. The providers are ${PROVIDERS.join(", ")}.`;
    throw new UserError("bad-model-name", `"${text}" does not name a provider and a model.`, { hint });
  }
  const provider = PROVIDERS.find((known) => known === prefix);
  if (provider) return { provider, name };
  const hint = `Write PROVIDER:NAME. ${suggest(prefix, PROVIDERS)}`;
  throw new UserError("unknown-provider", `There is no provider named "${prefix}".`, { hint });
}

type Limits = { maxOutputTokens: number; timeoutMs: number; concurrency: number; retries: number };

function limitsOf(options: ConnectOptions): Limits {
  const { maxOutputTokens = 8192, timeoutSeconds = 600, concurrency = 8, retries = 4 } = options;
  return {
    maxOutputTokens: atLeast(1, maxOutputTokens, "The output token limit"),
    // A timer that overflows fires at once.
    timeoutMs: atLeast(1, Math.ceil(Math.min(timeoutSeconds, SECONDS_IN_A_DAY) * 1000), "The timeout in milliseconds"),
    concurrency: atLeast(1, concurrency, "The concurrency"),
    retries: atLeast(0, retries, "The number of retries"),
  };
}

function atLeast(least: number, value: number, what: string): number {
  if (Number.isInteger(value) && value >= least) return value;
  throw new UserError("bad-model-limit", `${what} cannot be ${value}.`, {
    hint: `Give a whole number, ${least} or more.`,
  });
}
