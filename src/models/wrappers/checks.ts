import { shorten, toSafeLine } from "../../support/text.js";
import type { Adapter, Send } from "../adapters/adapter.js";
import { Fault } from "../fault.js";
import { NO_USAGE, type Reply } from "../model.js";
import { holdsToolCall, LEFT_IN_TEXT } from "../tool-calls.js";

/** Lets no reply through as `done` that only looks finished. */
export function withChecks(adapter: Adapter): Send {
  return async (request, signal) => {
    const reply = await adapter(request, signal).catch(filterAsRefusal);
    if (reply.stop === "unusable")
      throw new Fault(reply.retry ? "transient" : "final", shorten(toSafeLine(reply.cause), 200));
    if (reply.stop !== "done" || reply.vectors) return reply;

    const { text, calls, usage } = reply;
    // llama.cpp calls a response "completed" when it has hit the limit.
    if (usage.outputTokens === request.maxOutputTokens) return { stop: "truncated", text, calls: [], usage };
    if (calls.length > 0) return reply;
    // Servers answer with nothing when they fail to parse a call.
    if (text.trim() === "") throw new Fault("transient", "the reply is empty");
    if (request.tools && holdsToolCall(text, request.tools)) throw new Fault("final", LEFT_IN_TEXT);
    return reply;
  };
}

function filterAsRefusal(error: unknown): Reply {
  if (!(error instanceof Fault) || error.kind !== "filtered") throw error;
  return { stop: "refused", text: error.detail, calls: [], usage: NO_USAGE };
}
