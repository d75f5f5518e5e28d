import { z } from "zod";
import { UserError } from "../../support/errors.js";
import { type Json, type JsonObject, parseJson } from "../../support/json.js";
import { AnyJson, Fields } from "../../system/names.js";

const Common = { session_id: z.string().min(1), cwd: z.string().optional() };
const OfTool = {
  ...Common,
  tool_name: z.string().min(1),
  tool_input: Fields,
  tool_use_id: z.string().default(""),
  /** Set in a subagent. */
  agent_id: z.string().nullish(),
  /** The subagent's name, or that which --agent gave the main conversation. */
  agent_type: z.string().nullish(),
};

const Event = z.discriminatedUnion("hook_event_name", [
  z.object({
    hook_event_name: z.literal("UserPromptSubmit"),
    ...Common,
    prompt: z.string(),
    agent_id: OfTool.agent_id,
  }),
  z.object({ hook_event_name: z.literal("PreToolUse"), ...OfTool }),
  z.object({ hook_event_name: z.literal("PostToolUse"), ...OfTool, tool_response: AnyJson.optional() }),
  z.object({ hook_event_name: z.literal("PostToolUseFailure"), ...OfTool, error: AnyJson.optional() }),
]);
export type HookEvent = z.infer<typeof Event>;
export type ToolEvent = Exclude<HookEvent, { hook_event_name: "UserPromptSubmit" }>;

/** Those that the hook must be installed for. At `SessionEnd`, only its resident process stops. */
export const HOOK_EVENTS = [...Event.options.map(({ shape }) => shape.hook_event_name.value), "SessionEnd"];

/** Undefined for an event that is no business of the gate's. */
export function eventIn(text: string): HookEvent | undefined {
  const value: Json | undefined = parseJson(text);
  const { hook_event_name: name, tool_name: tool } = (value ?? {}) as JsonObject;
  const isKnown = Event.options.some(({ shape }) => shape.hook_event_name.value === name);
  if (typeof name === "string" && !isKnown && tool === undefined) return undefined;
  const parsed = Event.safeParse(value);
  if (parsed.success) return parsed.data;
  const at = parsed.error.issues[0]?.path.join(".");
  throw new UserError(
    "bad-event",
    `Standard input is no hook event of Claude Code${at ? `: ${at} is missing or wrong` : ""}.`,
    {
      hint: `Install the hook for ${HOOK_EVENTS.join(", ")}, as \`mama export --format claude-code\` does.`,
    },
  );
}
