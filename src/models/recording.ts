import { createHash } from "node:crypto";
import { type Model, ModelFailure, type Reply } from "./model.js";

/** How one call ended. The key covers the model, the sample and the whole prompt, so a copy never stands for a repeat. */
export type RecordedReply =
  { type: "reply"; key: string; reply: Reply } | { type: "failure"; key: string; sample: string; cause: string };

type Recording = { earlier: Map<string, RecordedReply>; record(call: RecordedReply): void };

/** Answers from the recording where it can, and records every other call before its caller hears of it. */
export function withRecording(model: Model, name: string, { earlier, record }: Recording): Model {
  return async (prompt, call) => {
    const key = createHash("sha256")
      .update(JSON.stringify([name, call.sample, prompt]))
      .digest("base64url")
      .slice(0, 24);
    const known = earlier.get(key);
    if (known?.type === "reply") return known.reply;
    if (known) throw new ModelFailure(known.cause);
    let reply: Reply;
    try {
      reply = await model(prompt, call);
    } catch (error) {
      if (error instanceof ModelFailure) record({ type: "failure", key, sample: call.sample, cause: error.message });
      throw error;
    }
    record({ type: "reply", key, reply });
    return reply;
  };
}
