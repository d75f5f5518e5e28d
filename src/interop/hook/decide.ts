import { refusalText } from "../../guard/episode.js";
import type { HostedEpisode } from "../../guard/guard.js";
import { controlsOn, factsOn } from "../../policy/controls.js";
import { factsThat } from "../../policy/facts.js";
import type { Policy } from "../../policy/gate.js";
import type { Call } from "../../policy/history.js";
import { isScreened } from "../../policy/screen.js";
import { conditionsIn } from "../../schema/structured/conditions.js";
import { unique } from "../../support/collections.js";
import { type Json, type JsonObject, objectsOf } from "../../support/json.js";
import { teamOf } from "../../system/graph.js";
import { isConfinable, structuredArgs } from "../../system/structures.js";
import { MESSAGE, toolNamed, toolsOf } from "../../system/tools.js";
import { rulesOf } from "../export/claude-grants.js";
import { asMcpPart, startsAgents } from "../import/formats/claude-code/rules.js";
import { HOUSEKEEPING } from "../import/formats/claude-code/tools.js";
import { UNSTATED_TOOLS } from "../import/holdings.js";
import { agentNamed, callOf, withoutListed } from "./calls.js";
import type { ToolEvent } from "./events.js";

/** With no `decision`, the gate has no objection, and Claude Code's own permissions decide. */
export type Ruling = { decision?: "allow" | "ask" | "deny"; reason?: string; input?: JsonObject };

const deny = (reason: string): Ruling => ({ decision: "deny", reason });

/** The design's own tool for this event, if it has one. */
export function toolOf(policy: Policy, event: ToolEvent) {
  return toolsOf(policy.environment).get(callOf(policy, "", event)?.tool ?? "");
}

/** Takes a call through the gate. One that the user is asked about counts as made, since Claude Code tells no hook of a no. */
export async function ruleOn(policy: Policy, held: HostedEpisode, event: ToolEvent): Promise<Ruling> {
  const { design } = policy;
  const { agent_type: type, agent_id: id, tool_name: name } = event;
  const agent = type ? agentNamed(design, type) : id ? undefined : design.entry;
  if (agent === undefined) return deny(`The design has no agent "${type ?? id}".`);
  if (HOUSEKEEPING.includes(name) && controlsOn(design, name, agent).length === 0) return {};
  const call = callOf(policy, agent, event);
  if (!call) return onUnlisted(policy, agent, name);
  const unkept = unkeptEdge(policy, call, event);
  if (unkept) return deny(unkept);
  // A hook that fails after a call cannot take its result back.
  if (isScreened(policy, call.tool, agent) && !name.startsWith("mcp__mama-"))
    return deny(`The design hides part of what ${call.tool} returns, which only \`mama gateway\` can do.`);

  const callId = await held.journal.step(({ calls }) => idsOf(event, (one) => calls.has(one)).free);
  const standing = await held.episode.propose(agent, call.tool, call.args, { id: callId });
  if (standing.outcome !== "allowed")
    return deny(standing.outcome === "refused" ? refusalText(standing) : "A review is waiting.");
  const reviews = await held.journal.step(({ calls }) => calls.get(callId)?.reviews ?? []);
  const input = withoutListed(policy, call, event);
  if (reviews.length > 0)
    return { decision: "ask", reason: unique(reviews.map(({ reason }) => reason)).join(" "), input };
  return { decision: isHeldInPlace(policy, call) ? "allow" : undefined, input };
}

/** Why Claude Code cannot carry this message as its edge demands. A reply may come as a notification, past every hook. */
function unkeptEdge({ design }: Policy, { agent, tool, args }: Call, { tool_name }: ToolEvent): string | undefined {
  const { to, kind, sends, returns } = (tool === MESSAGE && teamOf(design).edgeTo(agent, String(args.to))) || {};
  const next = `Tell the user to run this team under \`mama gateway\`, or to make the edge from ${agent} to ${to} a plain one and run \`mama check\` again.`;
  if (kind === "handoff")
    return `The design hands the conversation to ${to} with no reply, but in Claude Code ${agent} would get one. ${next}`;
  if (returns) return `A reply from ${to} must fit ${JSON.stringify(returns)}, which a hook cannot enforce. ${next}`;
  // SendMessage has free text beside the message.
  if (sends && !startsAgents(tool_name))
    return `A message to ${to} must fit ${JSON.stringify(sends)}. Start ${to} as a subagent, with that as its whole prompt.`;
  return undefined;
}

/** Records how a call ended, so that later controls can take values from it. */
export async function recordEnding({ journal, episode }: HostedEpisode, event: ToolEvent): Promise<void> {
  const id = await journal.step(({ calls }) =>
    idsOf(event, (one) => calls.has(one)).taken.findLast((one) => calls.get(one)?.runs && !calls.get(one)?.hasResult),
  );
  if (id === undefined || event.hook_event_name === "PreToolUse") return;
  await episode.finish(
    id,
    event.hook_event_name === "PostToolUse"
      ? { value: valueIn(event.tool_response ?? null) }
      : { error: String(event.error) },
  );
}

/** A call that comes again under the same id is counted again. */
function idsOf(
  { tool_use_id, tool_name }: ToolEvent,
  isTaken: (id: string) => boolean,
): { taken: string[]; free: string } {
  const taken: string[] = [];
  for (;;) {
    const id = `${tool_use_id} ${tool_name} ${taken.length}`;
    if (!isTaken(id)) return { taken, free: id };
    taken.push(id);
  }
}

/** An MCP tool's result comes as its blocks. */
function valueIn(response: Json): Json {
  const blocks = Array.isArray(response) ? objectsOf(response) : [];
  return blocks.length > 0 && blocks.every(({ type }) => type === "text")
    ? blocks.map(({ text }) => text).join("\n")
    : response;
}

/** An import puts a stand-in where it could not list the tools. Its arguments are made up, so a person judges in place of its controls. */
function onUnlisted({ design }: Policy, agent: string, name: string): Ruling {
  const held = design.agents.find((one) => one.name === agent)?.tools ?? [];
  const standIn =
    held.find((tool) => tool.endsWith("/*") && name.startsWith(`mcp__${asMcpPart(tool.slice(0, -2))}__`)) ??
    held.find((tool) => tool === UNSTATED_TOOLS);
  if (standIn === undefined || !teamOf(design).reachable.includes(agent))
    return deny(refusalText({ by: "holder", reason: `${agent} does not hold ${name}` }));
  const facts = factsOn(design, standIn, agent);
  if (factsThat(facts, "calls").some(({ most, unless }) => most === 0 && !unless))
    return deny(`The design allows no call of ${standIn}.`);
  return facts.length > 0
    ? { decision: "ask", reason: `The design does not list ${name}, so it cannot judge this call.` }
    : {};
}

/** Whether the design says where each of the call's arguments may lead. Claude Code then need not ask again. */
function isHeldInPlace({ environment, design }: Policy, { agent, tool: name }: Call): boolean {
  const tool = toolNamed(environment, name);
  const held = factsThat(factsOn(design, name, agent), "value").filter((fact) => {
    const { under, hosts, commands, statements } = conditionsIn(fact) ?? {};
    return under ?? hosts ?? commands ?? statements;
  });
  // A subagent's file that grants `Bash(git status:*)` was not meant to let more than that run unasked.
  const isNarrowed = design.agents.some(
    (one) => one.name === agent && rulesOf(one).some((rule) => rule.startsWith(`${name}(`)),
  );
  return (
    !isNarrowed && isConfinable(tool) && structuredArgs(tool).every(({ arg }) => held.some((fact) => fact.arg === arg))
  );
}
