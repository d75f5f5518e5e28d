import { DirectedGraph } from "graphology";
import { singleSourceLength } from "graphology-shortest-path";
import { unique } from "../support/collections.js";
import type { Chat } from "./design.js";

/** The members that a chat's order lets speak after this one. */
export function speakersAfter({ members, order, transitions = {} }: Chat, member: string): readonly string[] {
  if (order !== "selected") return [members[(members.indexOf(member) + 1) % members.length] ?? member];
  return (Object.hasOwn(transitions, member) && transitions[member]) || members;
}

/** The members from which the turn can come to `target`, nearest first, starting with the target itself. */
export function nearestTo(chat: Chat, target: string): string[] {
  const keyOf = (member: string) => `#${member}`;
  const backwards = new DirectedGraph();
  backwards.addNode(keyOf(target));
  for (const member of chat.members)
    for (const next of speakersAfter(chat, member)) backwards.mergeEdge(keyOf(next), keyOf(member));
  return Object.entries(singleSourceLength(backwards, keyOf(target)))
    .sort(([, a], [, b]) => a - b)
    .map(([key]) => key.slice(1));
}

/** Of those who may speak now, the one by whom the turn comes soonest to `target`. */
export function speakerTowards(chat: Chat, candidates: readonly string[], target: string): string {
  return nearestTo(chat, target).find((member) => candidates.includes(member)) ?? target;
}

/** Whoever could hand the turn to that member can then hand it to those who could follow it. */
export function withoutMember(chat: Chat, gone: string): Chat {
  if (!chat.members.includes(gone)) return chat;
  const members = chat.members.filter((member) => member !== gone);
  const after = (member: string) =>
    unique(speakersAfter(chat, member).flatMap((next) => (next === gone ? speakersAfter(chat, gone) : next))).filter(
      (next) => next !== gone,
    );
  const transitions = chat.transitions && Object.fromEntries(members.map((member) => [member, after(member)]));
  return { ...chat, members, ...(transitions && { transitions }) };
}
