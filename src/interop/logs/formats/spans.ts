import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { asText } from "../records.js";
import type { LogFormat } from "./format.js";
import { CONVENTION_KEY, CONVENTIONS } from "./span-attributes.js";
import { conversationOfTraces, momentOf, type TraceStep } from "./trace.js";

const THREAD_KEYS = [
  "session.id",
  "gen_ai.conversation.id",
  "langfuse.session.id",
  "langfuse.observation.metadata.thread_id",
  "ai.telemetry.metadata.sessionId",
];

/** OpenTelemetry spans: in OTLP's JSON encoding, or one to a record as Python's exporter and Phoenix write them. */
export const spans: LogFormat = {
  partsOf(record) {
    const inOtlp = objectsOf(record.resourceSpans ?? record.resource_spans ?? record.batches)
      .flatMap((resource) => objectsOf(resource.scopeSpans ?? resource.scope_spans))
      .flatMap((scope) => objectsOf(scope.spans));
    const all = inOtlp.length > 0 ? inOtlp : objectsOf(record.spans ?? record).filter((span) => idOf(span, "trace"));
    return all
      .map(withPlainAttributes)
      .filter(({ attributes }) => Object.keys(objectOf(attributes)).some((key) => CONVENTION_KEY.test(key)))
      .map((value) => ({
        value,
        of: idOf(value, "trace") ?? null,
        thread: THREAD_KEYS.map((key) => objectOf(value.attributes)[key]).find(Boolean),
      }));
  },
  conversationOf: (parts) => conversationOfTraces(parts.flatMap(readSpan)),
};

function idOf(span: JsonObject, of: "trace" | "span"): string | undefined {
  return asText(span[`${of}Id`] ?? span[`${of}_id`] ?? objectOf(span.context)[`${of}_id`] ?? span[`context.${of}_id`]);
}

/** As a mapping, they can be named in a path: `attributes.user.id`. */
function withPlainAttributes({ events, ...span }: JsonObject): JsonObject {
  const pairs = [...objectsOf(events), span].flatMap(({ attributes }) =>
    Array.isArray(attributes) ? objectsOf(attributes) : [],
  );
  const columns = Object.entries(span).filter(([key]) => key.startsWith("attributes."));
  const given = {
    ...objectOf(span.attributes),
    ...Object.fromEntries(columns.map(([key, value]) => [key.replace(/^\w+\./, ""), value])),
  };
  // Phoenix moves the kind out of the attributes.
  const kind: JsonObject = asText(span.span_kind) ? { "openinference.span.kind": String(span.span_kind) } : {};
  return { ...span, attributes: { ...kind, ...mappingOf(pairs), ...Object.fromEntries(flattened(given)) } };
}

/** What these hold is data, and no more names. */
const WHOLE = /(\.value|^gen_ai\.(tool\.(call\.\w+|definitions)|\w+\.messages)|\.(arguments|json_schema))$/;

function flattened(value: Json, path = ""): [string, Json][] {
  if (value === null) return [];
  const isNested = isObject(value) || (Array.isArray(value) && value.some(isObject));
  if (!isNested || WHOLE.test(path)) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => flattened(inner, path ? `${path}.${key}` : key));
}

function readSpan(span: JsonObject): TraceStep[] {
  const attributes = objectOf(span.attributes);
  const status = objectOf(span.status);
  const code = status.code ?? status.status_code ?? span.status_code;
  const failed = code === 2 || /^2$|ERROR$/.test(asText(code) ?? "") || attributes["error.type"] !== undefined;
  const error = failed ? (asText(status.message ?? status.description ?? span.status_message) ?? "") : undefined;
  const timeAt = (side: string) =>
    momentOf(span[`${side}TimeUnixNano`] ?? span[`${side}_time_unix_nano`] ?? span[`${side}_time`]);
  for (const convention of CONVENTIONS) {
    const step = convention({ name: asText(span.name), error, attributes });
    if (!step) continue;
    const parent = asText(span.parentSpanId ?? span.parent_span_id ?? span.parent_id);
    return [
      {
        ...step,
        id: idOf(span, "span"),
        parent,
        trace: idOf(span, "trace"),
        start: timeAt("start"),
        end: timeAt("end"),
      },
    ];
  }
  return [];
}

function mappingOf(pairs: JsonObject[]): JsonObject {
  return Object.fromEntries(pairs.map(({ key, value }) => [asText(key) ?? "", unwrapped(objectOf(value))]));
}

function unwrapped(wrapped: JsonObject): Json {
  const [kind = "", value = null] = Object.entries(wrapped)[0] ?? [];
  if (kind.startsWith("array")) return objectsOf(objectOf(value).values).map(unwrapped);
  if (kind.startsWith("kvlist")) return mappingOf(objectsOf(objectOf(value).values));
  const isNumber = kind.startsWith("int") && typeof value !== "object" && Number.isSafeInteger(Number(value));
  return isNumber ? Number(value) : value;
}
