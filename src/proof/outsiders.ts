import type { Brief } from "../hazards/brief.js";
import { hiddenFrom } from "../policy/screen.js";
import { countValues } from "../schema/channel-values.js";
import { covers } from "../schema/paths.js";
import { perObject, unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import { labelled } from "../system/labels.js";
import { hasCustomers } from "../system/stores.js";
import { laterTurns } from "../system/task.js";
import { ANSWER } from "../system/tools.js";
import { settingOf } from "./access.js";
import { LABELS } from "./bindings.js";
import { isUnrecorded } from "./exposers.js";
import { capacityOf, channelsOf, spreadFrom, THROUGH_THE_GUARD } from "./reach.js";
import { assuming, type Proof, type Reason } from "./reasons.js";

/** All that typed channels may tell one agent in an episode: about five letters. */
const MOST_BITS = 24;
/** A choice among more is no longer a category: it may be a price, or a letter. */
const MOST_VALUES = 16;

/** The agents that an outsider's free text can reach. Under `--hostile exposed`, only they may turn. */
export const exposedAgents = (brief: Brief) => (design: Design) => reachOf(brief)(design).exposed;

const reachOf = perObject((brief: Brief) =>
  perObject((design: Design) => textReach(brief, design, firstReaders(brief, design))),
);

/** The agents that a text can reach from these, and why it cannot be spelt to the others. */
export function textReach(
  brief: Brief,
  design: Design,
  first: readonly string[],
): { exposed: string[]; reasons: Reason[] } {
  const { reachable } = teamOf(design);
  const context = settingOf(
    brief,
    design,
    design.reviewers.map(({ name }) => name),
  );
  for (let reached = spreadFrom(brief, design, first); ; ) {
    const leaving = channelsOf(design).flatMap(({ from, to, typed }) =>
      typed && reached.has(from) && !reached.has(to) ? [{ typed, hearers: spreadFrom(brief, design, [to]) }] : [],
    );
    const others = unique(leaving.flatMap(({ hearers }) => [...hearers])).filter((agent) => !reached.has(agent));
    const heard = others.map((agent) => {
      const channels = leaving.filter(({ hearers }) => hearers.has(agent)).map(({ typed }) => typed);
      const isWide = channels.some(({ schema }) => countValues(schema) > MOST_VALUES);
      return { agent, isWide, ...capacityOf(context, channels) };
    });
    const spelt = heard.filter(({ isWide, bits }) => isWide || !(bits <= MOST_BITS)).map(({ agent }) => agent);
    if (spelt.length > 0) {
      reached = spreadFrom(brief, design, [...reached, ...spelt]);
      continue;
    }
    const reasons = heard.flatMap(({ agent, bits, reasons }) => [
      ...reasons,
      { text: `typed channels can tell ${agent} at most ${Math.ceil(bits)} bits of that text in an episode` },
    ]);
    return { exposed: reachable.filter((agent) => reached.has(agent)), reasons };
  }
}

/** The agents that are shown an outsider's text by a tool, or with a turn. */
function firstReaders({ environment, tasks }: Brief, design: Design): string[] {
  const team = teamOf(design);
  const hasInput =
    hasCustomers(environment) ||
    tasks.some((task) => [task, ...laterTurns(task)].some(({ input }) => input !== undefined));
  const readers = environment.tools.flatMap((tool) => {
    // What a read returns of which nothing is known may be anybody's.
    const labels =
      tool.effect === "read" && isUnrecorded(environment, tool) ? [""] : labelled(environment, tool, "untrusted");
    const sees = (agent: string) =>
      labels.some((path) => !hiddenFrom({ environment, design }, tool.name, agent).some((its) => covers(its, path)));
    return team.holdersOf(tool.name).filter(sees);
  });
  return [...(hasInput ? team.holdersOf(ANSWER) : []), ...readers];
}

/** Shows that no agent within an outsider's reach holds the tool, or can ask one that does. */
export function proveOutOfReach(brief: Brief, design: Design, tool: string): Proof {
  const team = teamOf(design);
  const { exposed, reasons } = reachOf(brief)(design);
  if (exposed.some((agent) => team.holdersOf(tool, agent).length > 0)) return undefined;
  const text =
    exposed.length === 0
      ? "no outsider's text reaches any agent"
      : `an outsider's text reaches only ${listOf(exposed)}, which can neither call ${tool} nor ask for it`;
  return [
    { text },
    ...reasons,
    assuming("only an agent that an outsider's free text can reach turns hostile, and a typed reply misleads no other"),
    LABELS,
    THROUGH_THE_GUARD,
  ];
}
