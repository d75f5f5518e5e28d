import { type Budget, type BudgetEntry, createBudget } from "../models/budget.js";
import { connectModel } from "../models/connect.js";
import { type Model, NO_USAGE } from "../models/model.js";
import { priceOf } from "../models/prices.js";
import { withRecording } from "../models/recording.js";
import { withReuse } from "../models/wrappers/reuse.js";
import { RunError, UserError } from "../support/errors.js";
import { type Journal, NO_JOURNAL } from "./archive/journal.js";
import type { Emit } from "./events.js";
import type { Settings } from "./settings.js";

export type ModelHooks = { emit: Emit; journal?: Journal; whenResumed?: () => Promise<void> };

export type Models = {
  named(name: string): Model;
  embeddings?: Model;
  /** Resolves when no call is in flight, so that every reply that was paid for is on disk. */
  drained(): Promise<unknown>;
};

/** Connects the models under one budget, one recording and one limit per provider. It sends nothing. */
export async function connectModels(names: readonly string[], settings: Settings, hooks: ModelHooks): Promise<Models> {
  const { emit, journal = NO_JOURNAL, whenResumed } = hooks;
  const budget = createBudget(settings, journal.books, journal.record);
  const throttles = new Map();
  const inFlight = new Set<Promise<unknown>>();
  const models = new Map<string, Model>();

  async function connect(name: string, purpose?: "embeddings"): Promise<Model> {
    const price = await priceOf(name, settings.prices);
    if (!price && settings.maxCost !== undefined && !journal.isClosed) {
      const hint = `Give it in a config file, in dollars per million tokens: prices: { "${name}": { input: 1, output: 5 } }. Or cap with --max-tokens.`;
      throw new UserError("unknown-price", `The price of ${name} is unknown, so --max-cost cannot be kept.`, { hint });
    }
    const live: Model = journal.isClosed
      ? notRecorded
      : await connectModel(name, {
          ...settings,
          price,
          purpose,
          throttles,
          budget: withEvents(budget, emit),
          onRetry: (retry) => emit({ type: "model-retried", ...retry }),
        });
    const recorded = withRecording(live, name, { earlier: journal.replies, record: journal.record });
    return async (prompt, call) => {
      await whenResumed?.();
      call.signal.throwIfAborted();
      const reply = recorded(prompt, call);
      inFlight.add(reply);
      return reply.finally(() => inFlight.delete(reply));
    };
  }
  for (const name of names) models.set(name, withReuse(await connect(name)));

  return {
    embeddings:
      settings.embeddingModel === undefined ? undefined : await connect(settings.embeddingModel, "embeddings"),
    named(name) {
      const model = models.get(name);
      if (!model) throw new Error(`The model "${name}" was used without being connected.`);
      return model;
    },
    drained: () => Promise.allSettled(inFlight),
  };
}

/** One event per request sent. Where its cost stays unknown, it has no dollars. */
function withEvents(budget: Budget, emit: Emit): Budget {
  return async (model, most, signal) => {
    const settle = await budget(model, most, signal);
    return (paid) => {
      settle(paid);
      emit({ type: "model-called", model, usage: NO_USAGE, ...paid });
    };
  };
}

/** Tells of the requests that an earlier part of the run paid for. */
export function emitEarlierCalls(books: readonly BudgetEntry[], emit: Emit): void {
  for (const entry of new Map(books.map((one) => [one.request, one])).values()) {
    const paid = entry.type === "settled" ? { usage: entry.usage, dollars: entry.dollars } : { usage: NO_USAGE };
    emit({ type: "model-called", model: entry.model, ...paid });
  }
}

async function notRecorded(): Promise<never> {
  const hint = "Replay needs a finished run, and the version of mama that played it.";
  throw new RunError("not-recorded", "The replay needs a reply that the archive does not hold.", { hint });
}
