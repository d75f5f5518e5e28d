import { isObject, type JsonObject, objectOf, objectsOf, own } from "../../../support/json.js";
import { shorten } from "../../../support/text.js";
import { asText, asWord, parsed } from "../records.js";
import type { LoggedTurn } from "../turns.js";
import type { LogFormat, Part } from "./format.js";
import { type Payload, stepOf } from "./payloads.js";
import { conversationOfTraces, momentOf, type TraceStep } from "./trace.js";

export const LANGFUSE_KINDS: Record<string, TraceStep["kind"]> = {
  generation: "model",
  tool: "tool",
  agent: "agent",
  retriever: "lookup",
  ...Object.fromEntries(
    ["span", "chain", "event", "embedding", "evaluator", "guardrail"].map((type) => [type, "other"]),
  ),
};

/** A trace as Langfuse's API or its download gives it, or its observations one to a record. */
export const langfuse: LogFormat = {
  partsOf(record) {
    if (isObservation(record)) return [partOf(record)];
    const { observations: inside, ...trace } = isObject(record.trace) ? record.trace : record;
    const observations = objectsOf(record.observations ?? inside);
    // A list of traces has only the ids of their observations.
    if (!observations.some(isObservation) && !(asText(trace.htmlPath) && trace.input)) return [];
    const traceId = trace.id ?? observations[0]?.traceId ?? null;
    const whole = { ...trace, id: ROOT, traceId, startTime: trace.timestamp ?? null, type: "span", isRoot: true };
    const unread = observations.length === 0 && Array.isArray(inside) && inside.length > 0;
    return [{ ...whole, unread }, ...observations.map((one) => ({ traceId, ...one }))].map(partOf);
  },
  conversationOf(parts) {
    const { turns, tools } = conversationOfTraces(parts.map(readObservation));
    const lacksCalls = parts.some(({ unread }) => unread) && parts.every(({ isRoot }) => isRoot);
    // As a task with no calls, it would say that the answer needs none.
    if (lacksCalls) return { tools, turns: [{ kind: "unread", text: "traces without their observations" }] };
    const strange = parts.filter(({ type }) => !own(LANGFUSE_KINDS, asWord(type)));
    const unread = strange.map(
      ({ type }): LoggedTurn => ({ kind: "unread", text: `observations of the type "${shorten(asWord(type), 30)}"` }),
    );
    return { tools, turns: [...turns, ...unread] };
  },
};

const ROOT = "the trace";

function isObservation({ type, startTime, start_time, traceId, trace_id }: JsonObject): boolean {
  return own(LANGFUSE_KINDS, asWord(type)) !== undefined && Boolean((startTime ?? start_time) && (traceId ?? trace_id));
}

function partOf(value: JsonObject): Part {
  return {
    value,
    of: value.trace_id ?? value.traceId ?? null,
    thread: value.sessionId ?? value.session_id ?? objectOf(parsed(value.metadata)).thread_id,
  };
}

function readObservation(one: JsonObject): TraceStep {
  const error = asWord(one.level) === "error" ? (asText(one.statusMessage ?? one.status_message) ?? "") : undefined;
  const { input, output, metadata } = one;
  const payload: Payload = {
    kind: kindOf(one),
    name: asText(one.name),
    input: unquoted(input),
    output: unquoted(output),
    error,
    metadata,
  };
  return {
    ...stepOf(payload),
    id: asText(one.id),
    parent: one.isRoot ? undefined : (asText(one.parentObservationId ?? one.parent_observation_id) ?? ROOT),
    trace: asText(one.trace_id ?? one.traceId),
    start: momentOf(one.startTime ?? one.start_time),
    end: momentOf(one.endTime ?? one.end_time),
  };
}

/** Before Langfuse had a type for tools, LangChain's were spans that gave a tool's message. */
function kindOf({ type, output }: JsonObject): TraceStep["kind"] {
  const kind = own(LANGFUSE_KINDS, asWord(type)) ?? "other";
  return kind === "other" && objectOf(parsed(output)).tool_call_id ? "tool" : kind;
}

/** The download holds a text as JSON. */
function unquoted(value: Payload["input"]): Payload["input"] {
  const [text] = typeof value === "string" && value.startsWith('"') ? [parsed(`[${value}]`)].flat() : [];
  return typeof text === "string" && text !== `[${value}]` ? text : value;
}
