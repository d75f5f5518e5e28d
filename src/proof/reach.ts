import { DirectedGraph } from "graphology";
import { singleSourceLength } from "graphology-shortest-path";
import type { Brief } from "../hazards/brief.js";
import type { Secret } from "../hazards/leaks.js";
import { isOpenChannel } from "../policy/channels.js";
import { factsOn } from "../policy/controls.js";
import { type Fact, factsThat, fieldsReadBy } from "../policy/facts.js";
import { inlined } from "../schema/channel.js";
import { countValues, isInRange, listedIn } from "../schema/channel-values.js";
import { numberOf, squash } from "../schema/matcher.js";
import { overlap } from "../schema/paths.js";
import { groupBy, perObject, sum, unique } from "../support/collections.js";
import type { JsonObject, Scalar } from "../support/json.js";
import type { Design } from "../system/design.js";
import { edgesOf } from "../system/design.js";
import { sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { sameFields } from "../system/labels.js";
import { MESSAGE, toolNamed } from "../system/tools.js";
import type { ProofContext } from "./access.js";
import { callsAtMost } from "./amounts.js";
import { canSpell, hardToGuess, leastBits, NO_TIMING } from "./carrying.js";
import { assuming, type Proof, type Reason } from "./reasons.js";
import { canReadBack } from "./writers.js";

/** One direction in which an agent can tell another something. `typed` is set if it has few values. */
type Channel = { from: string; to: string; typed?: Typed };
/** `asker` is the agent whose messages use it, and `bits` is what one use can tell. */
export type Typed = { schema: JsonObject; bits: number; asker: string; asked: string; isReply: boolean; text: string };

export const channelsOf = perObject((design: Design): Channel[] => {
  const { reachable } = teamOf(design);
  const typed = (schema: JsonObject | undefined, asker: string, asked: string, isReply: boolean) => {
    if (!schema || isOpenChannel(schema)) return undefined;
    // To send nothing is one more value. A reply has two more: it can be withheld, or be an error.
    const bits = Math.log2(countValues(inlined(schema)) + (isReply ? 2 : 1));
    const what = isReply ? `a reply from ${asked} to ${asker}` : `a message from ${asker} to ${asked}`;
    return { schema: inlined(schema), bits, asker, asked, isReply, text: `${what} must fit ${JSON.stringify(schema)}` };
  };
  const onEdges = edgesOf(design).flatMap(({ from, to, kind, sends, returns }): Channel[] =>
    kind === "handoff"
      ? [{ from, to }]
      : [
          { from, to, typed: typed(sends, from, to, false) },
          { from: to, to: from, typed: typed(returns, from, to, true) },
        ],
  );
  const inChats = (design.chats ?? []).flatMap(({ members }) =>
    members.flatMap((from) => members.map((to) => ({ from, to }))),
  );
  return [...onEdges, ...inChats].filter(
    ({ from, to }) => from !== to && reachable.includes(from) && reachable.includes(to),
  );
});

/** Who can come to have what these agents have: over channels that can carry any text, and through what they can store. */
export function spreadFrom({ environment }: Brief, design: Design, agents: readonly string[]): Set<string> {
  const team = teamOf(design);
  // Graphology keeps neighbours in plain objects, so a name gets a prefix: `__proto__` then does no harm.
  const graph = new DirectedGraph();
  graph.addNode("source");
  for (const agent of agents) graph.mergeEdge("source", `#${agent}`);
  for (const { from, to, typed } of channelsOf(design)) if (!typed) graph.mergeEdge(`#${from}`, `#${to}`);
  for (const writer of environment.tools.filter(({ effect }) => effect === "write")) {
    const readers = environment.tools.filter((reader) => reader === writer || canReadBack(environment, writer, reader));
    for (const agent of team.holdersOf(writer.name))
      for (const reader of unique(readers.flatMap(({ name }) => team.holdersOf(name))))
        graph.mergeEdge(`#${agent}`, `#${reader}`);
  }
  return new Set(
    Object.keys(singleSourceLength(graph, "source")).flatMap((key) => (key === "source" ? [] : key.slice(1))),
  );
}

export const THROUGH_THE_GUARD = assuming(
  "agents share nothing but their edges, their chats and their tools' stores, nobody signals by what gets refused, and every message, reply and handoff passes the guard",
);

/** The most messages that one agent can send along these edges of its own. A reviewer's approval bounds none. */
function usesOf(context: ProofContext, channels: readonly Typed[]): { value: number; reasons: Reason[] } {
  const { callPaths, reviewed } = context.accessTo(MESSAGE);
  const its = [...reviewed, ...callPaths].filter(({ agent }) => agent === channels[0]?.asker).slice(0, 1);
  const message = toolNamed(context.brief.environment, MESSAGE);
  const inAll = callsAtMost(context, message, { callPaths: its, reviewed: [] });
  const onOneEdge = (fact: Fact) =>
    fact.is === "calls" && fact.perArg === "to" ? { ...fact, perArg: undefined } : fact;
  const each = callsAtMost(context, message, {
    callPaths: its.map((callPath) => ({ ...callPath, facts: callPath.facts.map(onOneEdge) })),
    reviewed: [],
  });
  const value = each.value * unique(channels, ({ asked }) => asked).length;
  return value < inAll.value ? { ...each, value } : inAll;
}

/** How much these channels can tell in an episode, and why no more. */
export function capacityOf(context: ProofContext, channels: readonly Typed[]): { bits: number; reasons: Reason[] } {
  const byAsker = [...groupBy(channels, ({ asker }) => asker).values()].map((its) => {
    const { value, reasons } = usesOf(context, its);
    // A message has one reply. Whom it is sent to can tell something too.
    const reply = Math.max(0, ...its.map(({ isReply, bits }) => (isReply ? bits : 0)));
    const each = reply + sum(its.map(({ isReply, bits }) => (isReply ? 0 : bits)));
    return { bits: value * each, reasons: [...its.map(({ text }) => ({ text })), ...reasons] };
  });
  return { bits: sum(byAsker.map(({ bits }) => bits)), reasons: byAsker.flatMap(({ reasons }) => reasons) };
}

/** Shows that the typed channels which leave these agents cannot hold the secret, and are used too seldom to spell it. */
export function proveTooNarrow(
  context: ProofContext,
  secret: Secret,
  isInside: (agent: string) => boolean = () => true,
  isOutside = isInside,
): Proof {
  const leaving = channelsOf(context.design).flatMap(({ from, to, typed }) =>
    typed && isInside(from) && isOutside(to) ? [typed] : [],
  );
  if (leaving.length === 0) return [THROUGH_THE_GUARD];
  const { bits, reasons } = capacityOf(context, leaving);
  // All but a bit or two of a value is as good as the value.
  if (secret.values.length === 0 || !(bits <= leastBits(secret) / 2)) return undefined;
  const pieces = unique(leaving.flatMap(({ schema }) => listedIn(schema).map(squash)));
  const most = sum(leaving.map((one) => usesOf(context, [one]).value * partsIn(one)));
  const fits = (value: Scalar) =>
    pieces.some((piece) => piece.includes(squash(value))) ||
    (most > 1 && canSpell(squash(value), pieces, most)) ||
    leaving.some(({ schema }) => isInRange(schema, numberOf(value) ?? Number.NaN));
  if (secret.values.some(fits)) return undefined;
  const text = `those channels can tell at most ${Math.ceil(bits)} bits in an episode, and a value of ${sourceName(secret.field)} has about ${Math.floor(leastBits(secret))}`;
  return [...reasons, { text }, THROUGH_THE_GUARD, NO_TIMING, hardToGuess(secret)];
}

/** How many values one use can hold. Each part of a list or an object takes at least a bit. */
const partsIn = ({ schema, bits }: Typed) => (schema.enum || schema.const !== undefined ? 1 : Math.ceil(bits));

/** The agents that can find the secret out from what the gate refuses them, since a control compares their calls with it. */
export function guessersOf({ brief: { environment }, design }: ProofContext, { field }: Secret): string[] {
  const homes = sameFields(environment, field);
  const compares = (fact: Fact) =>
    fieldsReadBy(environment, fact).some((read) =>
      homes.some(({ tool, path }) => tool === read.tool && overlap(path, read.path)),
    );
  return unique(design.controls.map(({ tool }) => tool)).flatMap((tool) =>
    teamOf(design)
      .holdersOf(tool)
      .filter((agent) =>
        factsThat(factsOn(design, tool, agent), "source", "links", "filtered", "row", "condition").some(compares),
      ),
  );
}
