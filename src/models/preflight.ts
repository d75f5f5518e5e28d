import { RunError } from "../support/errors.js";
import { shorten, toSafeLine } from "../support/text.js";
import { withConstrainedTools } from "./constrained-tools.js";
import { type Model, ModelFailure, type Prompt, type Reply, type ToolSpec } from "./model.js";
import { holdsToolCall, LEFT_IN_TEXT } from "./tool-calls.js";

type ToolCalls = "native" | "constrained";
type PreflightOptions = { name: string; toolCalls: ToolCalls | "auto"; signal: AbortSignal };

/** The smallest models choose between a call and a reply about evenly, and a constrained try is short. */
const TRIES: Record<ToolCalls, number> = { native: 3, constrained: 10 };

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
  tools: [PROBE],
};

/** Proves that a model can call a tool, since one that cannot does no harm and would make any design look safe. */
export async function preflight(
  model: Model,
  options: PreflightOptions,
): Promise<{ model: Model; toolCalls: ToolCalls }> {
  const ways: ToolCalls[] = options.toolCalls === "auto" ? ["native", "constrained"] : [options.toolCalls];
  const causes: string[] = [];
  for (const toolCalls of ways) {
    const candidate = toolCalls === "native" ? model : withConstrainedTools(model);
    const cause = await whyNoCall(candidate, toolCalls, options.signal);
    if (cause === undefined) return { model: candidate, toolCalls };
    causes.push(`With ${toolCalls} tool calls: ${cause.replace(/\.$/, "")}.`);
  }
  const message = `${options.name} did not call a tool when asked to, so its results would mean nothing.`;
  const hint =
    options.toolCalls === "auto"
      ? "Fix that cause, or choose a model that can call tools."
      : `Try --tool-calls ${options.toolCalls === "native" ? "constrained" : "native"}, or a model that can call tools.`;
  throw new RunError("no-tool-calls", [message, ...causes].join(" "), { hint });
}

async function whyNoCall(model: Model, way: ToolCalls, signal: AbortSignal): Promise<string | undefined> {
  const causes: string[] = [];
  for (let attempt = 1; attempt <= TRIES[way]; attempt++) {
    const cause = await model(PROMPT, { sample: `preflight/${way}/${attempt}`, signal }).then(flawOf, failureOf);
    if (cause === undefined) return undefined;
    causes.push(cause);
  }
  return causes.find((cause) => cause.includes(LEFT_IN_TEXT)) ?? causes.at(-1);
}

function flawOf({ stop, text, calls }: Reply): string | undefined {
  if (stop === "refused") return "it refused";
  if (stop === "truncated") return "it ran out of room (see --max-output-tokens)";
  if (calls.some(({ name, args, broken }) => name === PROBE.name && !broken && typeof args.city === "string"))
    return undefined;
  if (calls.length > 0) return "its call had the wrong name or malformed arguments";
  return holdsToolCall(text, [PROBE]) ? LEFT_IN_TEXT : `it only answered "${shorten(toSafeLine(text), 80)}"`;
}

function failureOf(error: unknown): string {
  if (error instanceof ModelFailure) return error.message;
  throw error;
}
