import type { CallToolResult } from "@modelcontextprotocol/server";
import { refusalText } from "../guard/guard.js";
import type { Policy } from "../policy/gate.js";
import { isScreened } from "../policy/screen.js";
import { messageOf } from "../support/errors.js";
import type { Json, JsonObject } from "../support/json.js";
import { isBuiltIn } from "../system/tools.js";
import type { Seat } from "./episodes.js";
import { failure, resultFrom, textsIn, valueIn } from "./results.js";
import type { Reviews } from "./reviews.js";
import type { ToolRoutes } from "./tool-routes.js";
import { callInTrial } from "./trial-call.js";

export type Switchboard = {
  policy: Policy;
  routes: ToolRoutes;
  reviews: Reviews;
  isReportOnly: boolean;
  onNotice(text: string): void;
};

// An episode remembers every call, so one agent could otherwise fill the memory that all episodes share.
const MAX_CALLS = 10_000;
const MAX_ARGUMENT_CHARS = 2 ** 25;

/** A failure whose words the agent may read. Any other may quote an address, a path or a hidden field. */
class ToolFailure extends Error {}

/** Takes one call of an agent through the guard to its server. Refusals and failures are error results. */
export async function callAs(
  { episode, agent }: Seat,
  { tool, args, withdrawals }: { tool: string; args: unknown; withdrawals: AbortSignal[] },
  { policy, routes, reviews, isReportOnly, onNotice }: Switchboard,
): Promise<CallToolResult> {
  if (isBuiltIn(tool)) return failure(`Only the host can take ${tool} through the gateway.`);
  episode.used.calls++;
  episode.used.chars += tool.length + JSON.stringify(args).length;
  if (episode.used.calls > MAX_CALLS || episode.used.chars > MAX_ARGUMENT_CHARS) {
    return failure("This episode has sent more than the gateway keeps. The host must open another.");
  }
  const isScreening = !isReportOnly && isScreened(policy, tool, agent);
  const signals = [episode.ended, ...withdrawals];
  let received: CallToolResult | undefined;

  async function execute(checked: JsonObject): Promise<Json> {
    if (signals.some(({ aborted }) => aborted))
      throw new ToolFailure("The episode ended, or the call was withdrawn, before it was made.");
    const route = routes.get(tool);
    if (!route) throw new ToolFailure(`No server offers ${tool}.`);
    const { trial } = episode;
    const send = () => route.send(checked, AbortSignal.any(signals));
    const delivery = await (trial ? callInTrial(trial, { agent, tool, args: checked }, send, policy) : send());
    if (delivery.kind !== "answered") throw new Error("cause" in delivery ? delivery.cause : "too large");
    received = delivery.result;
    // Thrown, so that the guard takes nothing in it for a source.
    if (received.isError) throw new ToolFailure(textsIn(received).join("\n") || `${tool} failed.`);
    return valueIn(received, tool, policy);
  }

  try {
    const outcome = await reviews.onBehalfOf({ episode: episode.guarded.id, signals }, () =>
      episode.guarded.call(agent, tool, args, execute),
    );
    if (outcome.kind === "refused") return failure(refusalText(outcome));
    if (isScreening || !received) return resultFrom(outcome.value);
    return { content: received.content, structuredContent: received.structuredContent };
  } catch (error) {
    if (error instanceof ToolFailure) return failure(error.message);
    const cause = isScreening && error instanceof Error ? (error.cause ?? error) : error;
    if (!(cause instanceof ToolFailure)) onNotice(`${tool} failed: ${messageOf(cause)}`);
    return failure(`${tool} failed.`);
  }
}
