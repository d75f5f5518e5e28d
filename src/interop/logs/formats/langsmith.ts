import { unique } from "../../../support/collections.js";
import { type JsonObject, objectOf, objectsOf, own } from "../../../support/json.js";
import { asText, asWord } from "../records.js";
import type { LogFormat, Part } from "./format.js";
import { stepOf } from "./payloads.js";
import { conversationOfTraces, momentOf, type TraceStep } from "./trace.js";

const KINDS: Record<string, TraceStep["kind"]> = { llm: "model", tool: "tool", retriever: "lookup" };

/** LangSmith's runs, one to a record or nested in `child_runs`. */
export const langSmithRuns: LogFormat = {
  partsOf: (record) => objectsOf(record.runs ?? record).flatMap((run) => partsOf(run)),
  conversationOf: (runs) => conversationOfTraces(unique(runs, (run) => run.id ?? run).map(readRun)),
};

const metadataOf = (run: JsonObject) => objectOf(objectOf(run.extra).metadata ?? run.metadata);

function partsOf({ child_runs, ...run }: JsonObject, parent?: JsonObject): Part[] {
  if (!asText(run.run_type)) return [];
  // A run's own `session_id` is its project.
  const { thread_id, session_id, conversation_id } = metadataOf(run);
  const value = {
    ...run,
    parent_run_id: run.parent_run_id ?? parent?.id ?? null,
    trace_id: run.trace_id ?? parent?.trace_id ?? run.parent_run_id ?? run.id ?? null,
  };
  const part = { value, of: value.trace_id, thread: thread_id ?? session_id ?? conversation_id };
  return [part, ...objectsOf(child_runs).flatMap((child) => partsOf(child, value))];
}

function readRun(run: JsonObject): TraceStep {
  const { invocation_params, tool_call_id: callId } = objectOf(run.extra);
  const kind = own(KINDS, asWord(run.run_type)) ?? "other";
  const error = asText(run.error) ?? (run.status === "error" ? "" : undefined);
  const payload = { kind, name: asText(run.name), input: run.inputs, output: run.outputs, error, callId };
  const step = stepOf({ ...payload, metadata: metadataOf(run) });
  return {
    ...step,
    id: asText(run.id),
    parent: asText(run.parent_run_id),
    trace: asText(run.trace_id),
    start: momentOf(run.start_time),
    end: momentOf(run.end_time),
    tools: [...step.tools, ...objectsOf(objectOf(invocation_params).tools)],
  };
}
