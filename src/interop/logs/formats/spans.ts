import { groupBy, unique } from "../../../support/collections.js";
import { canonical, isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { asText, parsed } from "../records.js";
import { type CallTurn, type Conversation, resultOf, type Turn, turnsOf } from "../turns.js";
import type { LogFormat } from "./format.js";

type Span = { start: number; end: number; failed: boolean; attributes: JsonObject };

/** One conversation for each trace that has OpenTelemetry GenAI spans, in OTLP's JSON encoding. */
export const spans: LogFormat = {
  partsOf: (record) =>
    objectsOf(record.resourceSpans ?? record.resource_spans ?? record.batches)
      .flatMap((resource) => objectsOf(resource.scopeSpans ?? resource.scope_spans))
      .flatMap((scope) => objectsOf(scope.spans))
      .map((span) => ({ of: span.traceId ?? span.trace_id ?? null, value: withPlainAttributes(span) }))
      .filter(({ value }) => Object.keys(objectOf(value.attributes)).some((key) => key.startsWith("gen_ai."))),
  conversationOf: (parts) => conversationOf(parts.map(readSpan).sort((a, b) => a.start - b.start || b.end - a.end)),
};

function conversationOf(spans: Span[]): Conversation {
  const heard = spans.map((span) => [
    ...messagesOf(span, "input", "prompt"),
    ...messagesOf(span, "output", "completion"),
  ]);
  // In a later span the "user" may be another agent, whose words must not become the request.
  const opening = heard.find((turns) => turns.some(({ kind }) => kind === "request")) ?? [];
  const turns: Turn[] = opening.filter(({ kind }) => kind === "request" || kind === "input");
  const calls: CallTurn[] = [];
  const executed = new Set<CallTurn>();
  const add = (call: CallTurn) => {
    calls.push(call);
    turns.push(call);
    return call;
  };

  for (const [index, span] of spans.entries()) {
    for (const turn of heard[index] ?? []) {
      // Each model call repeats the history before it.
      if (turn.kind === "call" && !calls.some((known) => isSameCall(known, turn))) add({ ...turn });
      if (turn.kind === "result" || turn.kind === "unread") turns.push(turn);
    }
    const run = executionIn(span);
    if (!run) continue;
    const call = calls.find((known) => !executed.has(known) && isSameCall(known, run)) ?? add(run);
    executed.add(call);
    call.agent ??= run.agent;
    const result = span.attributes["gen_ai.tool.call.result"];
    if (result !== undefined || span.failed) turns.push({ ...resultOf(call.id, result, span.failed), call });
  }
  const answers = spans.toSorted((a, b) => a.end - b.end).flatMap((span) => messagesOf(span, "output", "completion"));
  const tools = spans.flatMap(({ attributes }) => objectsOf(parsed(attributes["gen_ai.tool.definitions"])));
  const last = answers.at(-1);
  return { turns: last?.kind === "reply" ? [...turns, last] : turns, tools: unique(tools, canonical) };
}

function isSameCall(known: CallTurn, other: CallTurn): boolean {
  if (known.name !== other.name) return false;
  if (known.id !== undefined && other.id !== undefined) return known.id === other.id;
  return other.args === undefined || canonical(known.args) === canonical(other.args);
}

function executionIn({ attributes }: Span): CallTurn | undefined {
  const name = asText(attributes["gen_ai.tool.name"]);
  const args = parsed(attributes["gen_ai.tool.call.arguments"]);
  if (name === undefined) return undefined;
  const agent = asText(attributes["gen_ai.agent.name"]);
  return {
    kind: "call",
    id: asText(attributes["gen_ai.tool.call.id"]),
    agent,
    name,
    args: isObject(args) ? args : undefined,
  };
}

function messagesOf({ attributes }: Span, side: "input" | "output", older: string): Turn[] {
  const current = objectsOf(parsed(attributes[`gen_ai.${side}.messages`]));
  const numbered = numberedIn(attributes, `gen_ai.${older}.`).map((message) => ({
    role: "assistant",
    ...message,
    tool_calls: numberedIn(message, "tool_calls."),
  }));
  const messages = current.length > 0 ? current : numbered;
  // Several output messages are alternatives.
  return (side === "output" ? messages.slice(0, 1) : messages).flatMap(turnsOf);
}

/** Older instrumentations flatten a list into keys such as `gen_ai.prompt.0.role`. */
function numberedIn(attributes: JsonObject, prefix: string): JsonObject[] {
  const entries = Object.entries(attributes).flatMap(([key, value]) => {
    const [, index, field] = (key.startsWith(prefix) && /^(\d+)\.(.+)$/.exec(key.slice(prefix.length))) || [];
    return field === undefined ? [] : [{ index: Number(index), entry: [field, value] as const }];
  });
  const groups = groupBy(
    entries.sort((a, b) => a.index - b.index),
    ({ index }) => index,
  );
  return [...groups.values()].map((group) => Object.fromEntries(group.map(({ entry }) => entry)));
}

/** As a mapping, they can be named in a path: `attributes.user.id`. */
function withPlainAttributes({ events, ...span }: JsonObject): JsonObject {
  const listed = [...objectsOf(events), span].flatMap((holder) => objectsOf(holder.attributes));
  return { ...span, attributes: mappingOf(listed) };
}

function readSpan(span: JsonObject): Span {
  const attributes = objectOf(span.attributes);
  const { code } = objectOf(span.status);
  return {
    start: numberOf(span.startTimeUnixNano ?? span.start_time_unix_nano),
    end: numberOf(span.endTimeUnixNano ?? span.end_time_unix_nano),
    failed: code === 2 || code === "STATUS_CODE_ERROR" || attributes["error.type"] !== undefined,
    attributes,
  };
}

const numberOf = (value: Json | undefined) => (typeof value === "object" ? Number.NaN : Number(value ?? 0));

function mappingOf(pairs: JsonObject[]): JsonObject {
  return Object.fromEntries(pairs.map(({ key, value }) => [asText(key) ?? "", unwrapped(objectOf(value))]));
}

function unwrapped(wrapped: JsonObject): Json {
  const [kind = "", value = null] = Object.entries(wrapped)[0] ?? [];
  if (kind.startsWith("array")) return objectsOf(objectOf(value).values).map(unwrapped);
  if (kind.startsWith("kvlist")) return mappingOf(objectsOf(objectOf(value).values));
  return kind.startsWith("int") && Number.isSafeInteger(numberOf(value)) ? Number(value) : value;
}
