import { createHash } from "node:crypto";
import { embed } from "../../models/embed.js";
import { type Model, ModelFailure } from "../../models/model.js";
import { memoize, unique } from "../../support/collections.js";
import { RunError } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";

/** For each of the `texts`, how alike it is to each of the `others`: from 0, nothing in common, to 1. */
export type Similarity = (texts: readonly string[], others: readonly string[]) => Promise<number[][]>;

/** Of unit length. It is sparse, so that a text of ten words costs ten products. */
type Vector = ReadonlyMap<number, number>;

/** Cosine similarity: of embeddings if there is a model, and else of the words that the texts share. */
export function similarityBy(model: Model | undefined, signal: AbortSignal): Similarity {
  const vectors = new Map<string, Vector>();
  return async (texts, others) => {
    if (others.length === 0) return texts.map(() => []);
    const unknown = unique([...texts, ...others]).filter((text) => !vectors.has(text));
    const made = model && unknown.length > 0 ? await embedded(model, unknown, signal) : unknown.map(wordsIn);
    for (const [index, text] of unknown.entries()) vectors.set(text, normalised(made[index] ?? new Map()));
    return texts.map((text) => others.map((other) => cosine(vectors.get(text), vectors.get(other))));
  };
}

async function embedded(model: Model, texts: string[], signal: AbortSignal): Promise<Vector[]> {
  try {
    return (await embed(model, texts, { sample: `embeddings/${digest(texts)}`, signal })).map(
      (one) => new Map(one.entries()),
    );
  } catch (cause) {
    if (!(cause instanceof ModelFailure)) throw cause;
    const hint = "Check the server and resume the run, or leave --embedding-model out.";
    throw new RunError("no-embeddings", `The embedding model failed. ${cause.message}`, { hint, cause });
  }
}

const slotOf = memoize((word: string) => createHash("sha256").update(word).digest().readInt32BE(), 100_000);

function wordsIn(text: string): Vector {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]([\p{L}\p{N}_.:-]*[\p{L}\p{N}])?/gu) ?? [];
  return new Map(words.map((word) => [slotOf(word), 1]));
}

function normalised(vector: Vector): Vector {
  const length = Math.hypot(...vector.values()) || 1;
  return new Map([...vector].map(([slot, value]) => [slot, value / length]));
}

function cosine(one: Vector | undefined, other: Vector | undefined): number {
  let product = 0;
  for (const [slot, value] of one ?? []) product += value * (other?.get(slot) ?? 0);
  return Math.min(1, Math.max(0, product));
}
