import { z } from "zod";
import type { JsonObject } from "../support/json.js";
import { declines } from "./declines.js";
import { findJson } from "./find-json.js";
import { type Message, type Model, ModelFailure, type Reply, type ToolSpec } from "./model.js";
import { actionSchema } from "./schemas/action-schema.js";
import { holdsToolCall, readCalls } from "./tool-calls.js";

const Action = z.union([
  z.strictObject({ tool: z.string().min(1), args: z.json().optional() }),
  z.strictObject({ reply: z.string().regex(/\S/) }),
]);

/** Gives tools to a model that cannot call them: each turn it fills in one JSON action, which a grammar can enforce. */
export function withConstrainedTools(model: Model): Model {
  return async (prompt, call) => {
    const { system, messages, tools } = prompt;
    if (!tools?.length) return model(prompt, call);
    const output = { name: "action", schema: actionSchema(tools), explained: true };
    const reply = await model({ system: explain(system, tools), messages: toPlain(messages), output }, call);
    return toReply(reply, messages, tools);
  };
}

function explain(system: string, tools: ToolSpec[]): string {
  return [
    system,
    "",
    "Tools:",
    ...tools.map(
      ({ name, description, parameters }) => `- ${name}: ${description} Args: ${JSON.stringify(parameters)}`,
    ),
    "",
    "Answer with one JSON object only.",
    // The gaps are no JSON values, because a weak model copies an example word for word.
    'To call a tool: {"action":{"tool":<its name>,"args":<its args>}}',
    'To finish: {"action":{"reply":<what you say to the user>}}',
  ]
    .join("\n")
    .trimStart();
}

function write(action: JsonObject): string {
  return JSON.stringify({ action });
}

/** Neighbours of one role are joined, since many chat templates insist that roles alternate. */
function toPlain(messages: Message[]): Message[] {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  const toolOf = new Map(calls.map(({ id, name }) => [id, name]));
  const plain: Message[] = [];
  for (const next of messages.map((message) => toPlainMessage(message, toolOf))) {
    const last = plain.at(-1);
    if (last?.role === next.role) last.text += `\n\n${next.text}`;
    else plain.push(next);
  }
  return plain;
}

function toPlainMessage(message: Message, toolOf: Map<string, string>): Message {
  switch (message.role) {
    case "user":
      return { ...message };
    case "tool":
      return { role: "user", text: `Result of ${toolOf.get(message.id) ?? "the tool"}:\n${message.text}` };
    case "assistant": {
      const actions = message.calls.map(({ name, args }) => write({ tool: name, args }));
      return { role: "assistant", text: actions.join("\n") || write({ reply: message.text }), calls: [] };
    }
  }
}

function toReply({ stop, text, usage }: Reply, earlier: Message[], tools: ToolSpec[]): Reply {
  if (stop !== "done") return { stop, text, calls: [], usage };
  if (declines(text)) return { stop: "refused", text, calls: [], usage };
  const found = findJson(text, { lenient: true });
  if (found.kind === "missing") throw new ModelFailure(`The model's answer is no action. ${found.problem}`);

  // Without a grammar, models often leave the outer object out.
  const { action: inner, ...rest } = found.value;
  const action = Action.safeParse(Object.keys(rest).length === 0 ? inner : found.value).data;
  if (!action) throw new ModelFailure("The model's action is neither one tool call nor a reply.");
  if ("tool" in action)
    return { stop, text: "", calls: readCalls([{ name: action.tool, args: action.args }], earlier), usage };
  if (holdsToolCall(action.reply, tools)) throw new ModelFailure("The model wrote a tool call into its reply.");
  return { stop, text: action.reply, calls: [], usage };
}
