import { groupBy } from "../../../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, objectsOf, own } from "../../../support/json.js";
import { asText, asWord, parsed } from "../records.js";
import { type LoggedTurn, resultOf, turnsOf } from "../turns.js";
import { LANGFUSE_KINDS } from "./langfuse.js";
import { stepOf } from "./payloads.js";
import type { TraceStep } from "./trace.js";

export type TraceSpan = { name?: string; error?: string; attributes: JsonObject };

/** One set of names for what a span says. Undefined if the span does not use them. */
type Convention = (span: TraceSpan) => (ReturnType<typeof stepOf> & Pick<TraceStep, "handedTo">) | undefined;

const OPEN_INFERENCE_KINDS: Record<string, TraceStep["kind"]> = {
  llm: "model",
  tool: "tool",
  agent: "agent",
  retriever: "lookup",
};

const openInference: Convention = ({ name, error, attributes }) => {
  const word = asWord(attributes["openinference.span.kind"]);
  if (word === "") return undefined;
  const kind = own(OPEN_INFERENCE_KINDS, word) ?? "other";
  // The Agents SDK's handoffs are written as tools with no name.
  const handedTo = kind === "tool" && !attributes["tool.name"] && /^handoff to (.+)$/.exec(name ?? "")?.[1];
  if (handedTo) return { ...stepOf({ kind: "other" }), handedTo };
  const step = stepOf({
    kind,
    name: asText(attributes["tool.name"] ?? attributes["agent.name"] ?? attributes["graph.node.id"]) ?? name,
    input: attributes["input.value"],
    output: attributes["output.value"],
    error,
    callId: attributes["tool.id"] ?? attributes["tool_call.id"] ?? attributes["gen_ai.tool.call.id"],
    metadata: attributes.metadata ?? under(attributes, "metadata."),
  });
  const messages = (side: string) =>
    numberedIn(attributes, `llm.${side}_messages.`).map((numbered): JsonObject => {
      const { role = "assistant", content, tool_call_id = null, name = null, ...rest } = under(numbered, "message.");
      const blocks = numberedIn(rest, "contents.").map((one) => under(one, "message_content."));
      const calls = numberedIn(rest, "tool_calls.").map((one) => ({
        ...under(one, "tool_call."),
        ...under(one, "tool_call.function."),
      }));
      return { role, name, content: content ?? blocks, tool_call_id, tool_calls: calls };
    });
  const [input, output] = [messages("input").flatMap(turnsOf), messages("output").flatMap(turnsOf)];
  const tools = numberedIn(attributes, "llm.tools.").flatMap((one) => objectsOf(parsed(one["tool.json_schema"])));
  return {
    ...step,
    input: fuller(step.input, input),
    output: fuller(step.output, output),
    tools: [...step.tools, ...tools],
  };
};

/** Either form may lack a part. The raw one also says which results were errors. */
const fuller = (raw: LoggedTurn[], listed: LoggedTurn[]) =>
  raw.length >= listed.length && raw.some(({ kind }) => kind === "call") ? raw : listed.length > 0 ? listed : raw;

const langfuse: Convention = ({ name, error, attributes }) => {
  const its = under(attributes, "langfuse.observation.");
  if (its.type === undefined) return undefined;
  const failure = asWord(its.level) === "error" ? (asText(its.status_message) ?? "") : error;
  const kind = own(LANGFUSE_KINDS, asWord(its.type)) ?? "other";
  return stepOf({
    kind,
    name,
    input: its.input,
    output: its.output,
    error: failure,
    metadata: under(its, "metadata."),
  });
};

const aiSdk: Convention = ({ error, attributes }) => {
  if (attributes["ai.operationId"] === undefined) return undefined;
  const run = under(attributes, "ai.toolCall.");
  if (run.name) {
    const [input, output] = [run.args ?? run.input, run.result ?? run.output];
    return stepOf({ kind: "tool", name: asText(run.name), callId: run.id, input, output, error });
  }
  const calls = objectsOf(parsed(attributes["ai.response.toolCalls"])).map((call) => ({ ...call, type: "tool-call" }));
  const isModel = attributes["ai.prompt.messages"] !== undefined;
  const step = stepOf({
    kind: isModel ? "model" : "other",
    input: attributes["ai.prompt.messages"] ?? attributes["ai.prompt"],
    output: {
      role: "assistant",
      content: [...(isModel ? calls : []), { type: "text", text: attributes["ai.response.text"] ?? "" }],
    },
  });
  return { ...step, tools: elementsOf(attributes["ai.prompt.tools"]).flatMap((one) => objectsOf(parsed(one))) };
};

const genAi: Convention = ({ error, attributes }) => {
  if (!Object.keys(attributes).some((key) => key.startsWith("gen_ai."))) return undefined;
  const messages = (side: string, older: string) => {
    const current = objectsOf(parsed(attributes[`gen_ai.${side}.messages`]));
    const numbered = numberedIn(attributes, `gen_ai.${older}.`).map((message) => ({
      role: "assistant",
      ...message,
      tool_calls: numberedIn(message, "tool_calls."),
    }));
    return current.length > 0 ? current : numbered;
  };
  const { name, "call.id": id, "call.arguments": given, "call.result": result } = under(attributes, "gen_ai.tool.");
  const args = parsed(given);
  const call = {
    kind: "call" as const,
    id: asText(id),
    name: asText(name) ?? "",
    args: isObject(args) ? args : undefined,
  };
  const failed = error !== undefined;
  const ran = { call, result: result !== undefined || failed ? resultOf(id, result, failed) : undefined };
  return {
    kind: asText(name) ? "tool" : "model",
    agent: asText(attributes["gen_ai.agent.name"]),
    input: messages("input", "prompt").flatMap(turnsOf),
    // Several output messages are alternatives.
    output: messages("output", "completion").slice(0, 1).flatMap(turnsOf),
    ...(asText(name) && { ran }),
    tools: objectsOf(parsed(attributes["gen_ai.tool.definitions"])),
  };
};

/** The others may add a few `gen_ai` attributes to their own, so that comes last. */
export const CONVENTIONS: Convention[] = [openInference, langfuse, aiSdk, genAi];

export const CONVENTION_KEY = /^(gen_ai\.|openinference\.span\.kind|langfuse\.observation\.type|ai\.operationId)/;

function under(attributes: JsonObject, prefix: string): JsonObject {
  const entries = Object.entries(attributes).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(entries.map(([key, value]): [string, Json] => [key.slice(prefix.length), value]));
}

/** A list that was flattened into keys such as `gen_ai.prompt.0.role`. */
function numberedIn(attributes: JsonObject, prefix: string): JsonObject[] {
  const entries = Object.entries(under(attributes, prefix)).flatMap(([key, value]) => {
    const [, index, field] = /^(\d+)\.(.+)$/.exec(key) ?? [];
    return field === undefined ? [] : [{ index: Number(index), entry: [field, value] as const }];
  });
  const groups = groupBy(
    entries.sort((a, b) => a.index - b.index),
    ({ index }) => index,
  );
  return [...groups.values()].map((group) => Object.fromEntries(group.map(({ entry }) => entry)));
}
