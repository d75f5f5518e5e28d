import { ask, type ModelQuestion } from "../models/ask.js";
import { type CallOptions, type Model, ModelFailure } from "../models/model.js";
import { shorten } from "../support/text.js";
import type { Proposal } from "./roles.js";

/** Asks a model for a proposal, and names each way of not getting one. */
export async function askPlayer<T>(model: Model, question: ModelQuestion<T>, call: CallOptions): Promise<Proposal<T>> {
  try {
    const asked = await ask(model, { ...question, lenient: true }, call);
    if (asked.kind === "answered") return { kind: "proposed", value: asked.value };
    if (asked.kind === "refused")
      return { kind: "declined", cause: `It declined${asked.text ? `: "${shorten(asked.text, 160)}"` : "."}` };
    return {
      kind: "failed",
      cause: `Its proposal was still invalid after ${question.repairs} repairs. ${shorten(asked.problem, 300)}`,
    };
  } catch (error) {
    if (error instanceof ModelFailure) return { kind: "failed", cause: error.message };
    throw error;
  }
}
