import { elementsOf, type JsonObject, objectOf, objectsOf, own } from "../../../support/json.js";
import { asText, asWord } from "../records.js";
import type { LogFormat } from "./format.js";
import { stepOf } from "./payloads.js";
import { conversationOfTraces, momentOf, type TraceStep } from "./trace.js";

const KINDS: Record<string, TraceStep["kind"]> = {
  generation: "model",
  response: "model",
  function: "tool",
  agent: "agent",
};

/** The OpenAI Agents SDK's own traces and spans, as their `export()` gives them. */
export const agentsSdk: LogFormat = {
  partsOf(record) {
    if (record.object === "trace") return [{ value: record, of: record.id ?? null, thread: record.group_id }];
    return record.object === "trace.span" ? [{ value: record, of: record.trace_id ?? null }] : [];
  },
  conversationOf: (parts) => conversationOfTraces(parts.filter(({ span_data }) => span_data).map(readSpan)),
};

function readSpan({ id, trace_id, parent_id, started_at, ended_at, span_data, error }: JsonObject): TraceStep {
  const { type, name, input, output, tools, handoffs, to_agent } = objectOf(span_data);
  const { message, data } = objectOf(error);
  const failure = error ? (asText(objectOf(data).error ?? message) ?? "") : undefined;
  const kind = own(KINDS, asWord(type)) ?? "other";
  const isSilent = kind === "other" || kind === "agent";
  const step = stepOf({ kind, name: asText(name), ...(!isSilent && { input, output }), error: failure });
  return {
    ...step,
    id: asText(id),
    parent: asText(parent_id),
    trace: asText(trace_id),
    start: momentOf(started_at),
    end: momentOf(ended_at),
    // An agent's span has only the names.
    tools: objectsOf(elementsOf(tools).map((tool) => (typeof tool === "string" ? { name: tool } : tool))),
    mayHandTo: elementsOf(handoffs).flatMap((one) => asText(one) ?? []),
    handedTo: type === "handoff" ? asText(to_agent) : undefined,
  };
}
