import { groupBy, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { type Chat, type Design, writtenEdge } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { edgesBetween, type FoundEdge } from "./found.js";

/** Gives a design the edges and chats that were found, so that it never parts two agents that the real team does not. */
export function withGraph(
  bare: Design,
  found: readonly FoundEdge[],
  chats: readonly Chat[],
): { design: Design; notes: string[] } {
  const drawn = (edges: readonly FoundEdge[]): Design => ({
    ...bare,
    edges: edges.map(([from, to, kind]) => writtenEdge({ from, to, kind })),
    ...(chats.length > 0 && { chats: [...chats] }),
  });
  const share = (from: string, to: string) =>
    chats.some(({ members }) => members.includes(from) && members.includes(to));
  const stated = found.filter(([from, to]) => from !== to && !share(from, to));

  // The hazards of an agent that never gets a turn are blocked, and no file says that one never does.
  const { reachable } = teamOf(drawn(stated));
  const others = bare.agents.map(({ name }) => name).filter((name) => !reachable.includes(name));
  const added = stated.some(([, , kind]) => kind === "handoff")
    ? [...edgesBetween([bare.entry], others, "handoff"), ...edgesBetween(others, [bare.entry], "handoff")]
    : edgesBetween([bare.entry], others);

  const all = [...stated, ...added];
  const asked = askedIn(all, chats);
  const pairs = [...groupBy(all, ([from, to]) => canonical([from, to])).values()];
  const widened: string[] = [];
  const edges = pairs.map((twins): FoundEdge => {
    const [[from, to]] = twins as [FoundEdge];
    const handoffs = twins.filter(([, , kind]) => kind === "handoff").length;
    if (handoffs === twins.length && !asked.has(from)) return [from, to, "handoff"];
    if (handoffs > 0) widened.push(`${from} to ${to}`);
    return [from, to];
  });
  const note = `These handoffs are message edges, since they can be made for an agent that waits for a reply: ${listOf(widened)}.`;
  const design = drawn(edges);
  const last = unique(edges.flatMap(([from, to, kind]) => (kind && !teamOf(design).route(to, from) ? to : [])));
  const oneWay = `Nothing shows a way back from ${listOf(last, "or")}, and proofs rest on that. If your application starts a later turn at ${bare.entry} again, add a handoff to it.`;
  return { design, notes: [...(widened.length > 0 ? [note] : []), ...(last.length > 0 ? [oneWay] : [])] };
}

/** The agents that may work for another's message. Whoever they hand over to answers that message, and not the user. */
function askedIn(edges: readonly FoundEdge[], chats: readonly Chat[]): Set<string> {
  const from = groupBy(edges, ([sender]) => sender);
  const asked = new Set([
    ...edges.flatMap(([, to, kind]) => (kind === "handoff" ? [] : to)),
    ...chats.flatMap(({ members }) => members),
  ]);
  for (const agent of asked) for (const [, to] of from.get(agent) ?? []) asked.add(to);
  return asked;
}
