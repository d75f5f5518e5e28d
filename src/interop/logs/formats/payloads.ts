import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { inPlainDialect } from "../dialects/all.js";
import { asText, asWord, parsed } from "../records.js";
import { isMessage, type LoggedTurn, resultOf, turnsOf } from "../turns.js";
import type { TraceStep } from "./trace.js";

/** Tracers record whatever went into a function and came out. This finds the conversation in that. */

const HOLDERS = {
  user: "messages contents new_message newMessage input question query message prompt user_input user_message text args kwargs",
  assistant: "messages generations choices candidates message output answer final_output response result text",
};

/** How Python prints an object. It is nobody's words, and no JSON. */
const PYTHON_TEXT = /^\s*([[{(]['"[{]|\w+\(\w+=)/;

function turnsIn(given: Json | undefined, role: keyof typeof HOLDERS): LoggedTurn[] {
  const value = parsed(given);
  if (typeof value === "string") return PYTHON_TEXT.test(value) ? [] : turnsOf({ role, content: value });
  if (Array.isArray(value)) {
    const [speaker, content] = value;
    if (value.length === 2 && /^(user|human|assistant|ai|system)$/.test(asWord(speaker)) && typeof content === "string")
      return turnsOf({ role: asWord(speaker), content });
    // Of several texts, nothing says which one the user wrote.
    return value.flatMap((one) => (typeof one === "string" && value.length > 1 ? [] : turnsIn(one, role)));
  }
  if (!isObject(value)) return [];
  if (isMessage(value)) return turnsOf(value);
  for (const key of HOLDERS[role].split(" ")) {
    const inner = value[key];
    // Several choices are alternatives.
    const isChoices = /^(generations|choices|candidates)$/.test(key);
    const turns = turnsIn(
      isChoices ? objectsOf(inner).map((one) => one.message ?? one.content ?? one)[0] : inner,
      role,
    );
    if (turns.length > 0) return [...(role === "user" ? turnsIn(value.chat_history, role) : []), ...turns];
  }
  return [];
}

export type Payload = {
  kind: TraceStep["kind"];
  name?: string;
  input?: Json;
  output?: Json;
  /** Set if it failed, to its message if there is one. */
  error?: string;
  callId?: Json;
  /** LangChain's, which names the graph that a step ran in. */
  metadata?: Json;
};

export function stepOf(payload: Payload): Pick<TraceStep, "kind" | "agent" | "input" | "output" | "ran" | "tools"> {
  const { kind, name, input, output } = payload;
  const agent = agentIn(objectOf(parsed(payload.metadata))) ?? (kind === "agent" ? name : undefined);
  const step = { kind, agent, input: [], output: [], tools: [] };
  if (kind === "lookup") return step;
  if (kind === "tool") return { ...step, ran: runOf(payload) };
  const tools = kind === "model" ? objectsOf(objectOf(parsed(input)).tools) : [];
  return { ...step, input: turnsIn(input, "user"), output: turnsIn(output, "assistant"), tools };
}

/** A namespace such as `billing:ID|tools:ID` has the agent before the node. */
function agentIn({ lc_agent_name, langgraph_checkpoint_ns }: JsonObject): string | undefined {
  const graph = asText(langgraph_checkpoint_ns)?.split("|").at(-2)?.split(":")[0];
  return asText(lc_agent_name) ?? (graph === "tools" ? undefined : graph);
}

function runOf({ name = "a tool with no name", input, output, error, callId }: Payload): TraceStep["ran"] {
  const given = objectOf(parsed(input));
  const inner = soleValue(parsed(input), "input");
  const isPrinted = typeof inner === "string" && PYTHON_TEXT.test(inner);
  const isCallForm = Array.isArray(given.args) && given.args.length === 0 && isObject(given.kwargs);
  const args = isCallForm
    ? given.kwargs
    : given.type === "tool_call"
      ? given.args
      : isObject(inner)
        ? inner
        : parsed(input);
  const returned = soleValue(parsed(output), "output");
  const message = inPlainDialect(objectOf(returned));
  const [told] = message.role === "tool" ? turnsOf(message) : [];
  const result =
    told?.kind === "result" ? told : resultOf(callId, returned === parsed(output) ? output : returned, false);
  const id = asText(callId) ?? result.id;
  const failure = error === undefined ? undefined : resultOf(id, error.split("\n")[0] || output, true);
  return {
    call: { kind: "call", id, name, args: isObject(args) && !isPrinted ? args : undefined },
    result: failure ?? (output === undefined || output === null ? undefined : result),
  };
}

/** LangChain wraps a value that is no object, and a message. */
function soleValue(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.keys(value).join() === key ? parsed(value[key]) : value;
}
