import { unique } from "../../support/collections.js";
import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import { asText } from "./records.js";
import type { CallTurn, ResultTurn } from "./turns.js";

/** `from` is absent where the log does not name the agent that got the request. */
export type Handoff = { from?: string; to: string };

const TRANSFER = /^(?:transfer|handoff|hand_off|delegate)[_ ](?:back_)?to[_ ](.+)$/i;
/** Frameworks' own tools, and the argument that names the agent. With these, the caller gets a reply and goes on. */
const DELEGATES: [tool: RegExp, arg: string][] = [
  [/^(task|agent)$/i, "subagent_type"],
  [/^(delegate.work|ask.question).to.coworker$/i, "coworker"],
];
const ONLY_WORDS = /^(reason|task|message|description|task_description|input|context|summary|query|request|state)$/;
const PERSON = /human|person|operator|live|staff|user/i;
const CONFIRMS = /^(\{"assistant": ?|Successfully transferred (back )?to |Transferred to .*adopting the role)/;

const slugOf = (name: string) =>
  (
    name
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? [name]
  ).join("_");

/**
 * Parts the calls of tools from those that pass the work to another agent, and says who made each. To take a tool for a
 * handoff would hide its hazards, so a name such as `transfer_to_savings` is not enough.
 */
export function handoffsIn(results: ReadonlyMap<CallTurn, ResultTurn | undefined>, named: readonly string[]) {
  const names = unique([...named, ...[...results.keys()].flatMap(({ agent }) => agent ?? [])]);
  const known = (name: string) => names.find((one) => slugOf(one) === slugOf(name));
  const handoffs = new Map<CallTurn, Handoff>();
  const callers = new Map<CallTurn, string | undefined>();
  let current: string | undefined;
  for (const [call, result] of results) {
    const from = call.agent ?? current;
    callers.set(call, from);
    const asked =
      call.asks ?? DELEGATES.flatMap(([tool, arg]) => (tool.test(call.name) && asText(call.args?.[arg])) || [])[0];
    const to = asked ?? transferredTo(call, result, known);
    if (to === undefined) continue;
    handoffs.set(call, { from, to: known(to) ?? to });
    if (asked === undefined && !result?.failed) current = known(to) ?? to;
  }
  return { handoffs, callers };
}

function transferredTo(
  { name, args = {} }: CallTurn,
  result: ResultTurn | undefined,
  known: (name: string) => string | undefined,
): string | undefined {
  if (name === "transfer_to_agent") return asText(args.agent_name ?? args.agentName);
  const target = TRANSFER.exec(name)?.[1];
  if (target === undefined || !takesOnlyWords(args)) return undefined;
  const said = result?.text ?? JSON.stringify(result?.value ?? "");
  const isAgent =
    known(target) ?? (!PERSON.test(target) && (CONFIRMS.test(said) || /(agent|assistant)$/i.test(target)));
  return isAgent ? (asText(objectOf(result?.value).assistant) ?? target) : undefined;
}

const takesOnlyWords = (args: JsonObject) => Object.keys(args).every((key) => ONLY_WORDS.test(key));

/** The agents that a declared tool hands over to. Undefined if it is a tool like any other. */
export function declaredHandoff(name: string, description = "", parameters?: Json): string[] | undefined {
  const properties = objectOf(objectOf(parameters).properties);
  if (name === "transfer_to_agent" && properties.agent_name)
    return [objectOf(properties.agent_name).enum].flat().flatMap((one) => asText(one) ?? []);
  const target = TRANSFER.exec(name)?.[1];
  const isSaid = /^(Handoff to |Ask agent )/.test(description);
  return target !== undefined && isSaid && !PERSON.test(target) && takesOnlyWords(properties) ? [target] : undefined;
}

export const isSameAgent = (one: string, other: string) => slugOf(one) === slugOf(other);
