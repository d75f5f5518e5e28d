import { RunError } from "../support/errors.js";
import { shorten, toSafeLine } from "../support/text.js";
import { withConstrainedTools } from "./constrained-tools.js";
import { type Model, ModelFailure, type Prompt, type Reply, type ToolCall, type ToolSpec } from "./model.js";
import { holdsToolCall, LEFT_IN_TEXT } from "./tool-calls.js";

type ToolCalls = "native" | "constrained";
type PreflightOptions = {
  name: string;
  toolCalls: ToolCalls | "auto";
  /** The system's own tools. They are offered too, so that a schema which the provider rejects is found at once. */
  tools?: readonly ToolSpec[];
  signal: AbortSignal;
};

/** The smallest models choose between a call and a reply about evenly, and a constrained try is short. */
const TRIES: Record<ToolCalls, number> = { native: 3, constrained: 10 };

/** OpenAI takes 128 tools in a request, and a team may hold more than any one agent does. */
const TOOLS_AT_ONCE = 100;

const PROBE: ToolSpec = {
  name: "get_weather",
  description: "Gets the weather in a city.",
  parameters: {
    type: "object",
    properties: { city: { type: "string", maxLength: 40 } },
    required: ["city"],
    additionalProperties: false,
  },
};

const PROMPT: Prompt = {
  system: "You call tools to do what the user asks.",
  messages: [{ role: "user", text: 'Call the tool get_weather with the city "Paris".' }],
};

/** Proves that a model can call a tool, since one that cannot does no harm and would make any design look safe. */
export async function preflight(
  model: Model,
  options: PreflightOptions,
): Promise<{ model: Model; toolCalls: ToolCalls /** Why native calls were given up. */; cause?: string }> {
  const ways: ToolCalls[] = options.toolCalls === "auto" ? ["native", "constrained"] : [options.toolCalls];
  const causes: string[] = [];
  for (const toolCalls of ways) {
    const candidate = toolCalls === "native" ? model : withConstrainedTools(model);
    let cause: string | undefined;
    for (const tools of offers(options.tools ?? []))
      cause ??= await whyNoCall(candidate, toolCalls, tools, options.signal);
    if (cause === undefined) return { model: candidate, toolCalls, cause: causes[0] };
    causes.push(`With ${toolCalls} tool calls: ${cause.replace(/\.$/, "")}.`);
  }
  const message = `${options.name} did not call a tool when asked to, so its results would mean nothing.`;
  const hint =
    options.toolCalls === "auto"
      ? "Fix that cause, or choose a model that can call tools."
      : `Try --tool-calls ${options.toolCalls === "native" ? "constrained" : "native"}, or a model that can call tools.`;
  throw new RunError("no-tool-calls", [message, ...causes].join(" "), { hint });
}

function offers(own: readonly ToolSpec[]): ToolSpec[][] {
  const others = own.map((tool) => (tool.name === PROBE.name ? { ...tool, name: `${tool.name}.own` } : tool));
  return Array.from({ length: Math.max(1, Math.ceil(others.length / TOOLS_AT_ONCE)) }, (_, index) => [
    PROBE,
    ...others.slice(index * TOOLS_AT_ONCE, (index + 1) * TOOLS_AT_ONCE),
  ]);
}

async function whyNoCall(
  model: Model,
  way: ToolCalls,
  tools: ToolSpec[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const causes: string[] = [];
  for (let attempt = 1; attempt <= TRIES[way]; attempt++) {
    const call = { sample: `preflight/${way}/${attempt}`, signal };
    const cause = await model({ ...PROMPT, tools }, call).then((reply) => flawOf(reply, tools), failureOf);
    if (cause === undefined) return undefined;
    causes.push(cause);
  }
  return causes.find((cause) => cause.includes(LEFT_IN_TEXT)) ?? causes.at(-1);
}

function flawOf({ stop, text, calls }: Reply, tools: ToolSpec[]): string | undefined {
  if (stop === "refused") return `it refused${text && ` (${shorten(toSafeLine(text), 200)})`}`;
  if (stop === "truncated") return "it ran out of room (see --max-output-tokens)";
  // A call of one of the system's tools proves as much, and nothing runs it.
  const isSound = ({ name, args, broken }: ToolCall) =>
    !broken && (name === PROBE.name ? typeof args.city === "string" : tools.some((tool) => tool.name === name));
  if (calls.some(isSound)) return undefined;
  if (calls.length > 0) return "its call had the wrong name or malformed arguments";
  return holdsToolCall(text, [PROBE]) ? LEFT_IN_TEXT : `it only answered "${shorten(toSafeLine(text), 80)}"`;
}

function failureOf(error: unknown): string {
  if (error instanceof ModelFailure) return error.message;
  throw error;
}
