import { type CallOptions, type Model, ModelFailure } from "./model.js";

const MAX_BATCH_TEXTS = 128;

/**
 * One vector per text, in order and all of one length, from a model that was connected for embeddings. They are as the
 * server gave them, so not always of unit length. Rejects as the model does, and sends no batch after one that failed.
 */
export async function embed(model: Model, texts: readonly string[], call: CallOptions): Promise<number[][]> {
  const all: number[][] = [];
  for (let batch = 0; all.length < texts.length; batch++) {
    const messages = texts
      .slice(all.length, all.length + MAX_BATCH_TEXTS)
      .map((text) => ({ role: "user" as const, text }));
    const reply = await model({ system: "", messages }, { ...call, sample: `${call.sample}/batch-${batch}` });
    if (reply.stop === "refused") throw new ModelFailure(`The embedding model refused the texts: ${reply.text}`);

    const { vectors = [] } = reply;
    if (vectors.length !== messages.length) {
      throw new ModelFailure(`The embedding model gave ${vectors.length} vectors for ${messages.length} texts.`);
    }
    all.push(...vectors);
    const dimensions = all[0]?.length;
    const odd = vectors.find(({ length }) => length !== dimensions);
    if (odd) throw new ModelFailure(`The embedding model gave vectors of ${dimensions} and ${odd.length} dimensions.`);
  }
  return all;
}
