import type { CallToolResult } from "@modelcontextprotocol/server";
import PQueue from "p-queue";
import { WITHDRAWN } from "../guard/admission.js";
import { NotRun, refusalText } from "../guard/episode.js";
import { type EpisodeJournal, hasCode } from "../guard/journal.js";
import { factsOn } from "../policy/controls.js";
import { factsThat } from "../policy/facts.js";
import type { Policy } from "../policy/gate.js";
import { isScreened } from "../policy/screen.js";
import { perObject } from "../support/collections.js";
import { messageOf } from "../support/errors.js";
import type { Json, JsonObject } from "../support/json.js";
import { isBuiltIn } from "../system/tools.js";
import { MAX_MESSAGE_BYTES } from "../tools/mcp/lines.js";
import { textsIn } from "../tools/mcp/results.js";
import type { Cancellations } from "./cancellations.js";
import type { AgentSession, Episodes } from "./episodes.js";
import { failure, screenedResult, valueIn } from "./results.js";
import type { Telemetry } from "./telemetry.js";
import type { ToolRoutes } from "./tool-routes.js";
import { callInTrial } from "./trial-call.js";
import type { Delivery } from "./upstream.js";

export type AgentContext = {
  policy: Policy;
  routes: ToolRoutes;
  episodes: Episodes;
  cancellations: Cancellations;
  telemetry: Telemetry;
  isReportOnly: boolean;
  stopping: AbortSignal;
  /** The gateway does not stop before this has settled, or its time is up. */
  finishing<T>(job: Promise<T>): Promise<T>;
  onNotice(text: string): void;
};

// Each call in progress may hold a whole result, in the memory that all episodes share.
const queueOf = perObject((_episode: EpisodeJournal) => new PQueue({ concurrency: 8 }));

const UNREACHED = { by: "server", reason: "its server could not be reached, so it did not run" };

/** Takes one call of an agent through the guard to its server. Refusals and failures are error results. */
export async function callAs(
  { held, agent }: AgentSession,
  { tool, args, signal }: { tool: string; args: unknown; signal: AbortSignal },
  { policy, routes, episodes, telemetry, isReportOnly, onNotice }: AgentContext,
): Promise<CallToolResult> {
  if (isBuiltIn(tool)) return failure(`Only the host can take ${tool} through the gateway.`);
  const screens = !isReportOnly && isScreened(policy, tool, agent);
  let delivery: Delivery | undefined;

  /** Throws for all but a result, so that the guard takes nothing else for a source. */
  async function execute(checked: JsonObject): Promise<Json> {
    const route = routes.get(tool);
    if (!route) throw new NotRun({ by: "server", reason: `no server offers ${tool}` });
    const trial = episodes.trialOf(held.id);
    const send = () => telemetry.delivery(tool, () => route.send(checked, signal));
    delivery = await (trial ? callInTrial(trial, { agent, tool, args: checked }, send, policy) : send());
    if ("cause" in delivery && !signal.aborted) onNotice(`${tool} failed: ${delivery.cause}`);
    if (delivery.kind === "unsent") throw new NotRun(signal.aborted ? WITHDRAWN : UNREACHED);
    if (delivery.kind !== "answered" || delivery.result.isError) throw new Error(wordsOn(tool, delivery));
    return valueIn(delivery.result, tool, policy);
  }

  async function pass(): Promise<CallToolResult> {
    const outcome = await held.episode.call(agent, tool, args, execute, { signal });
    if (outcome.kind === "refused") return failure(refusalText(outcome));
    if (!screens && delivery?.kind === "answered") return contentOf(delivery.result);
    return screenedResult(outcome, factsThat(factsOn(policy.design, tool, agent), "filtered"), onNotice);
  }

  return queueOf(held.journal)
    .add(pass)
    .catch((error: unknown) => {
      const isOver = hasCode(error, "episode-ended");
      if (!delivery && isOver) return failure(refusalText(WITHDRAWN));
      if (!isOver && (!delivery || hasCode(error, "no-state"))) onNotice(`${tool} failed: ${messageOf(error)}`);
      // Other errors may quote an address, a path or a hidden field.
      if (!delivery || delivery.kind === "unsent") return failure(`${tool} failed.`);
      if (delivery.kind !== "answered") return failure(wordsOn(tool, delivery));
      if (delivery.result.isError) return failure(screens ? `${tool} failed.` : wordsOn(tool, delivery));
      return screens
        ? failure(`${tool} ran, but its result could not be checked, and was withheld.`)
        : contentOf(delivery.result);
    });
}

function contentOf({ content, structuredContent }: CallToolResult): CallToolResult {
  return { content, structuredContent };
}

/** An agent that is told that a write failed may well make it again. */
function wordsOn(tool: string, delivery: Delivery): string {
  if (delivery.kind === "answered") return textsIn(delivery.result).join("\n") || `${tool} failed.`;
  if (delivery.kind === "too-large")
    return `${tool} ran, but its result is over ${MAX_MESSAGE_BYTES / 2 ** 20} MB, and was dropped.`;
  return `It is unknown whether ${tool} ran: its server gave no answer. It may have, so check before you call it again.`;
}
