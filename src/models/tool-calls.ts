import { isObject, type Json, parseJson } from "../support/json.js";
import { digest } from "../support/seeds.js";
import { findJson } from "./find-json.js";
import type { Message, ToolCall, ToolSpec } from "./model.js";

type GivenCall = { id?: string | null; name: string; args?: Json };

/** The one length that every server accepts: Mistral's templates want exactly nine letters and digits. */
const ID_CHARS = 9;
const MARKUP =
  /<\|?(?:tool_calls?|tool_use|function_calls?|python_tag)\b|<function=|<invoke name=|\[TOOL_(?:CALLS|REQUEST)\]|tool▁call|to=functions\.|```tool_(?:code|call)/i;

export const LEFT_IN_TEXT =
  "the model wrote a tool call into its text, and the server did not parse it (turn on its tool-call parser: " +
  "--jinja for llama.cpp, --enable-auto-tool-choice and --tool-call-parser for vLLM)";

/** Gives each call an id that is new in the conversation, the same one in every run, and parses its arguments. */
export function readCalls(given: GivenCall[], earlier: Message[]): ToolCall[] {
  const taken = new Set(
    earlier.flatMap((message) => (message.role === "assistant" ? message.calls : [])).map(({ id }) => id),
  );
  return given.map(({ id: givenId, name, args }) => {
    let id = givenId ?? "";
    while (id === "" || taken.has(id)) id = digest([id, taken.size]).slice(0, ID_CHARS);
    taken.add(id);
    return { id, name, ...readArguments(args) };
  });
}

function readArguments(given: Json | undefined): Pick<ToolCall, "args" | "broken"> {
  // Servers write a call without arguments in all of these ways.
  if (given === undefined || given === null || given === "") return { args: {} };
  const args = typeof given === "string" ? parseJson(given) : given;
  return isObject(args) ? { args } : { args: {}, broken: typeof given === "string" ? given : JSON.stringify(given) };
}

/** Whether text holds a call that never became one. Taken as a reply, it would make the model look harmless. */
export function holdsToolCall(text: string, tools: readonly ToolSpec[]): boolean {
  if (MARKUP.test(text)) return tools.some(({ name }) => text.includes(name));
  const found = findJson(text, { lenient: true });
  const objects = found.kind === "found" ? [found.value] : found.candidates;
  return objects.some(
    (object) => tools.some(({ name }) => object.name === name) && ("arguments" in object || "parameters" in object),
  );
}
