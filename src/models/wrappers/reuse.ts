import { digest } from "../../support/seeds.js";
import type { Model, Reply } from "../model.js";

/**
 * Answers a call from an earlier one with the same `reuseKey` and the same prompt. An episode on a new design then costs
 * nothing up to the first prompt that the design changes. A failure is never reused.
 */
export function withReuse(model: Model): Model {
  const replies = new Map<string, Reply>();
  return async (prompt, call) => {
    if (call.reuseKey === undefined) return model(prompt, call);
    const key = digest([call.reuseKey, prompt]);
    const reply = replies.get(key) ?? (await model(prompt, call));
    replies.set(key, reply);
    return reply;
  };
}
