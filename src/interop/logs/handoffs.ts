import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import { asText } from "./records.js";
import type { CallTurn, ResultTurn } from "./turns.js";

/** After a `message` the caller gets a reply and goes on. After a `handoff` the other agent has the conversation. */
export type Recipient = { to: string; kind: "message" | "handoff" };
/** `from` or `to` is absent for the agent that got the request, where the log does not name it. */
export type LoggedEdge = Pick<Recipient, "kind"> & { from?: string; to?: string };

/** What is known of a team beyond one conversation: from the rest of its log, or from its design. */
export type KnownTeam = {
  /** It is no handoff, whatever it returns. */
  isTool(name: string): boolean;
  targetOf(tool: string): Recipient | undefined;
  /** Whether a turn that opens so was started at the first agent, and not at the one that answered last. */
  restarts(holder: string, opening: { tool?: string; to?: string }): boolean;
};

const TRANSFER = /^(?:transfer|handoff|hand_off|delegate)[_ ](?:back_)?to[_ ](.+)$/i;
/** Frameworks' own tools, and the argument that names the agent. */
const BY_ARGUMENT: [tool: RegExp, args: string[], kind: Recipient["kind"]][] = [
  [/^(task|agent)$/i, ["subagent_type"], "message"],
  [/^(delegate.work|ask.question).to.coworker$/i, ["coworker"], "message"],
  [/^transfer_to_agent$/, ["agent_name", "agentName"], "handoff"],
];
const ONLY_WORDS = /^(reason|task|message|description|task_description|input|context|summary|query|request|state)$/;
const PERSON = /human|person|operator|live|staff|user/i;
const CONFIRMS = /^(Successfully transferred (back )?to |Transferred to .*adopting the role)/;
/** What the Agents SDK answers to every handoff of a reply but the first. */
const IGNORED = "Multiple handoffs detected, ignoring this one.";

export const slugOf = (name: string): string =>
  (
    name
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? [name]
  ).join("_");

export const isSameAgent = (one: string, other: string): boolean => slugOf(one) === slugOf(other);
/** The `NAME` of `transfer_to_NAME`. */
export const namedIn = (tool: string): string | undefined => TRANSFER.exec(tool)?.[1];
export const namesItsTarget = (tool: string): boolean => BY_ARGUMENT.some(([name]) => name.test(tool));
export const isIgnored = (result: Json | undefined): boolean => result === IGNORED;

/**
 * The agent that a call passes the work to. To take a tool for a handoff would hide its hazards, so a name such as
 * `transfer_to_savings` is not enough.
 */
export function targetOf(
  { name, args = {}, passes }: CallTurn,
  result: ResultTurn | undefined,
  isAgent: (name: string) => boolean,
  known?: KnownTeam,
): Recipient | undefined {
  if (passes) return passes;
  for (const [tool, keys, kind] of BY_ARGUMENT) {
    const to = tool.test(name) && keys.map((key) => asText(args[key])).find(Boolean);
    if (to) return { to, kind };
  }
  if (known?.isTool(name)) return undefined;
  const confirmed = confirmedIn(result);
  if (confirmed) return { to: confirmed, kind: "handoff" };
  const elsewhere = known?.targetOf(name);
  const isUntaken = !result || result.failed || isIgnored(result.value);
  if (elsewhere && (elsewhere.kind === "message" || isUntaken || takesOnlyWords(args))) return elsewhere;
  const to = namedIn(name);
  if (to === undefined) return undefined;
  if (isIgnored(result?.value)) return { to, kind: "handoff" };
  const isSaid = CONFIRMS.test(result?.text ?? "") || /(agent|assistant)$/i.test(to);
  return takesOnlyWords(args) && (isAgent(to) || (isSaid && !PERSON.test(to))) ? { to, kind: "handoff" } : undefined;
}

/** The Agents SDK answers a handoff of any name with `{"assistant": NAME}`, and nothing else. */
function confirmedIn(result: ResultTurn | undefined): string | undefined {
  const { assistant, ...rest } = objectOf(result?.failed ? undefined : result?.value);
  return typeof assistant === "string" && assistant !== "" && Object.keys(rest).length === 0 ? assistant : undefined;
}

const takesOnlyWords = (args: JsonObject) => Object.keys(args).every((key) => ONLY_WORDS.test(key));

/** The agents that a declared tool hands over to. Undefined if it is a tool like any other. */
export function declaredHandoff(name: string, description = "", parameters?: Json): string[] | undefined {
  const properties = objectOf(objectOf(parameters).properties);
  if (name === "transfer_to_agent" && properties.agent_name)
    return [objectOf(properties.agent_name).enum].flat().flatMap((one) => asText(one) ?? []);
  const bySdk = /^Handoff to the (.{1,100}?) agent to handle the request\./.exec(description)?.[1];
  if (bySdk !== undefined) return [bySdk];
  const target = namedIn(name);
  const isSaid = /^(Handoff to |Ask agent )/.test(description);
  return target !== undefined && isSaid && !PERSON.test(target) && takesOnlyWords(properties) ? [target] : undefined;
}
