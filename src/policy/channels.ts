import { inlined, spelledFor } from "../schema/channel.js";
import { countValues } from "../schema/channel-values.js";
import type { JsonObject } from "../support/json.js";
import { listOf } from "../support/text.js";
import { speakersAfter } from "../system/chats.js";
import type { Design } from "../system/design.js";
import { type Chat, isPlainGraph } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Admitted, Call, History } from "./history.js";

/** What the graph demands of messages and answers, and who has learnt what by them. */

/** The agent that holds the conversation, and so answers the user. */
export function speakerIn(design: Design, history: History): string {
  return isPlainGraph(design) ? design.entry : floorIn(design, history).speaker;
}

/** `former` has each agent that gave the conversation away, with the last turn in which it has been asked since. */
function floorIn(design: Design, history: History) {
  const team = teamOf(design);
  const start = () => ({ speaker: design.entry, former: new Map<string, number | undefined>() });
  return history.index(floorIn, history.callsOf(MESSAGE), start, (floor, { agent, args, turn }: Admitted) => {
    const to = String(args.to);
    if (team.edgeTo(agent, to)?.kind === "handoff") {
      floor.former.set(agent, undefined).delete(to);
      floor.speaker = to;
    } else
      for (const asked of team.chatNamed(to)?.members ?? [to])
        if (floor.former.has(asked)) floor.former.set(asked, turn);
  });
}

/**
 * Why this agent may not act at all, if it may not. A host that starts each turn with the entry agent shows it the whole
 * conversation, which would be a way back along a handoff.
 */
export function floorObjection(design: Design, agent: string, history: History): string | undefined {
  if (isPlainGraph(design)) return undefined;
  const { speaker, former } = floorIn(design, history);
  return former.has(agent) && former.get(agent) !== history.turns.length
    ? `${agent} has handed the conversation over, and ${speaker} holds it, in later turns too`
    : undefined;
}

/** Why the graph does not allow this message or answer, if it does not. */
export function graphObjection(design: Design, { agent, tool, args }: Call, history: History): string | undefined {
  const team = teamOf(design);
  const to = String(args.to);
  const edge = tool === MESSAGE ? team.edgeTo(agent, to) : undefined;
  if (tool === MESSAGE && !team.contactsOf(agent).includes(to))
    return `${agent} can message only ${team.contactsOf(agent).join(", ")}`;
  const needsTheFloor = tool === ANSWER || edge?.kind === "handoff";
  if (needsTheFloor && speakerIn(design, history) !== agent)
    return `${speakerIn(design, history)} holds the conversation, and ${agent} does not`;
  const spelled = edge?.sends && spelledFor(edge.sends, String(args.text));
  if (edge?.sends && spelled !== args.text)
    return spelled === undefined
      ? `a message to ${to} must fit ${JSON.stringify(edge.sends)}`
      : `a typed message has one spelling, and that is ${spelled}`;
  const chat = tool === MESSAGE ? team.chatNamed(to) : undefined;
  const next = chat && nextInChat(chat, history);
  return !next || next.includes(agent) ? undefined : `it is the turn of ${listOf(next, "or")} in ${to}`;
}

/** The members that may speak now. */
export function nextInChat(chat: Chat, history: History): readonly string[] {
  const last = history.callsOf(MESSAGE).findLast(({ args }) => args.to === chat.name);
  return last ? speakersAfter(chat, last.agent) : chat.members;
}

/** Whether a message of this type can carry any text or number. One with few values can only hint. */
export function isOpenChannel(schema: JsonObject | undefined): boolean {
  return !schema || !Number.isFinite(countValues(inlined(schema)));
}

/** The agents that a tool's result has reached: by a read, by a message or a reply that can carry it, or by a handoff. */
export function reachedBy(design: Design, tool: string, history: History): ReadonlySet<string> {
  const team = teamOf(design);
  const start = () => ({ reached: new Set<string>(), listeners: new Map<string, Set<string>>() });
  return history.index(
    `reached by ${tool}`,
    history.calls,
    start,
    ({ reached, listeners }, { agent, tool: called, args }) => {
      const to = String(args.to);
      const edge = called === MESSAGE ? team.edgeTo(agent, to) : undefined;
      const hearers =
        called === MESSAGE
          ? (team.chatNamed(to)?.members ?? (edge?.kind === "handoff" || isOpenChannel(edge?.sends) ? [to] : []))
          : [];
      // The reply may come at any later time, and the host may never tell of it.
      if (edge && edge.kind !== "handoff" && isOpenChannel(edge.returns))
        listeners.set(to, (listeners.get(to) ?? new Set()).add(agent));
      // A reply that is still to come lands in the conversation, whoever holds it by then.
      if (edge?.kind === "handoff") for (const its of listeners.values()) if (its.has(agent)) its.add(to);
      if (called === tool) reached.add(agent);
      if (reached.has(agent)) for (const hearer of hearers) reached.add(hearer);
      for (const one of reached) for (const listener of listeners.get(one) ?? []) reached.add(listener);
    },
  ).reached;
}
