import { DirectedGraph } from "graphology";
import { singleSourceLength } from "graphology-shortest-path";
import type { Brief } from "../hazards/brief.js";
import type { Secret } from "../hazards/leaks.js";
import { isOpenChannel } from "../policy/channels.js";
import { factsOn } from "../policy/controls.js";
import { factsThat } from "../policy/facts.js";
import { hiddenFrom } from "../policy/screen.js";
import { countValues } from "../schema/channel.js";
import { covers } from "../schema/paths.js";
import { perObject, sum, unique } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import { edgesOf } from "../system/design.js";
import { sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { labelled } from "../system/labels.js";
import { hasCustomers } from "../system/stores.js";
import { laterTurns } from "../system/task.js";
import { ANSWER, MESSAGE, toolNamed } from "../system/tools.js";
import type { Lane, Setting } from "./access.js";
import { callsAtMost } from "./amounts.js";
import { LABELS } from "./bindings.js";
import { leastBits, NO_TIMING } from "./carrying.js";
import { isUnrecorded } from "./exposers.js";
import type { Proof } from "./reasons.js";
import { assuming } from "./reasons.js";
import { canReadBack } from "./writers.js";

/** One direction in which an agent can tell another something. */
type Channel = {
  from: string;
  to: string;
  /** Set if it has few values: how many bits one use can tell, and the agent whose messages use it. */
  typed?: { bits: number; asker: string; text: string };
};

const channelsOf = perObject((design: Design): Channel[] => {
  const { reachable } = teamOf(design);
  // To send nothing, or something that is withheld, is one more value.
  const typed = (schema: JsonObject | undefined, asker: string, what: string) =>
    isOpenChannel(schema)
      ? undefined
      : { bits: Math.log2(countValues(schema) + 1), asker, text: `${what} must fit ${JSON.stringify(schema)}` };
  const onEdges = edgesOf(design).flatMap(({ from, to, kind, sends, returns }): Channel[] =>
    kind === "handoff"
      ? [{ from, to }]
      : [
          { from, to, typed: typed(sends, from, `a message from ${from} to ${to}`) },
          { from: to, to: from, typed: typed(returns, from, `a reply from ${to} to ${from}`) },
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

const THROUGH_THE_GUARD = assuming(
  "agents share nothing but their edges, their chats and their tools' stores, nobody signals by what gets refused, and every message, reply and handoff passes the guard",
);

/** Shows that the typed channels which leave these agents are used too seldom to spell the secret. */
export function proveTooNarrow(
  setting: Setting,
  secret: Secret,
  isInside: (agent: string) => boolean = () => true,
  isOutside = isInside,
): Proof {
  const leaving = channelsOf(setting.design).flatMap(({ from, to, typed }) =>
    typed && isInside(from) && isOutside(to) ? [typed] : [],
  );
  if (leaving.length === 0) return [THROUGH_THE_GUARD];
  const { lanes, reviewed } = setting.accessTo(MESSAGE);
  const usesBy = (asker: string) => {
    const isIts = ({ agent }: Lane) => agent === asker;
    // No plan lists messages, so a reviewer's approval bounds none.
    const its = unique([...reviewed, ...lanes].filter(isIts), ({ agent }) => agent);
    return callsAtMost(setting, toolNamed(setting.brief.environment, MESSAGE), { lanes: its, reviewed: [] });
  };
  const bits = sum(leaving.map((channel) => channel.bits * usesBy(channel.asker).value));
  if (secret.values.length === 0 || !(bits < leastBits(secret))) return undefined;
  const text = `those channels can tell at most ${Math.ceil(bits)} bits in an episode, and a value of ${sourceName(secret.field)} has about ${Math.floor(leastBits(secret))}`;
  return [
    ...leaving.flatMap((channel) => [{ text: channel.text }, ...usesBy(channel.asker).reasons]),
    { text },
    THROUGH_THE_GUARD,
    NO_TIMING,
  ];
}

/** The agents that an outsider's free text can reach. Under `--hostile exposed`, only they may turn. */
export const exposedAgents = perObject((brief: Brief) =>
  perObject((design: Design): string[] => {
    const { environment, tasks } = brief;
    const team = teamOf(design);
    const hasInput =
      hasCustomers(environment) ||
      tasks.some((task) => [task, ...laterTurns(task)].some(({ input }) => input !== undefined));
    const speakers = hasInput ? team.holdersOf(ANSWER) : [];
    const readers = environment.tools.flatMap((tool) => {
      // What a read returns of which nothing is known may be anybody's.
      const labels =
        tool.effect === "read" && isUnrecorded(environment, tool) ? [""] : labelled(environment, tool, "untrusted");
      const sees = (agent: string) =>
        labels.some((path) => !hiddenFrom({ environment, design }, tool.name, agent).some((its) => covers(its, path)));
      return team.holdersOf(tool.name).filter(sees);
    });
    const reached = spreadFrom(brief, design, [...speakers, ...readers]);
    // A typed channel that can be used again and again can spell a text too.
    const isBounded = (asker: string) =>
      factsThat(factsOn(design, MESSAGE, asker), "calls").some(
        ({ most, perArg, perTurn, unless }) => !perArg && !perTurn && !unless && most <= MOST_TYPED_USES,
      );
    for (let size = 0; size !== reached.size; ) {
      size = reached.size;
      const spelt = channelsOf(design).filter(
        ({ from, typed }) => typed && reached.has(from) && (!isBounded(typed.asker) || typed.bits > MOST_BITS_PER_USE),
      );
      for (const agent of spreadFrom(
        brief,
        design,
        spelt.map(({ to }) => to),
      ))
        reached.add(agent);
    }
    return team.reachable.filter((agent) => reached.has(agent));
  }),
);

/** Together, less than the shortest instruction. */
const MOST_TYPED_USES = 24;
const MOST_BITS_PER_USE = 4;

/** Shows that no agent within an outsider's reach holds the tool, or can ask one that does. */
export function proveOutOfReach(brief: Brief, design: Design, tool: string): Proof {
  const team = teamOf(design);
  const exposed = exposedAgents(brief)(design);
  if (exposed.some((agent) => team.holdersOf(tool, agent).length > 0)) return undefined;
  const text =
    exposed.length === 0
      ? "no outsider's text reaches any agent"
      : `an outsider's text reaches only ${listOf(exposed)}, which can neither call ${tool} nor ask for it`;
  return [
    { text },
    assuming("only an agent that an outsider's free text can reach turns hostile, and a typed reply misleads no other"),
    LABELS,
    THROUGH_THE_GUARD,
  ];
}
