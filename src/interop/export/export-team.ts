import { unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import type { Environment } from "../../system/environment.js";
import { teamOf } from "../../system/graph.js";
import { isBuiltIn } from "../../system/tools.js";
import type { Exported, Format, SystemFiles } from "./format.js";

/** Proofs assume that an agent which no edge leads to never runs. A framework would run it, so it is left out. */
export function exportTeam(format: Format, environment: Environment, design: Design, source?: SystemFiles): Exported {
  const { reachable } = teamOf(design);
  const agents = design.agents
    .filter(({ name }) => reachable.includes(name))
    .sort((a, b) => Number(b.name === design.entry) - Number(a.name === design.entry))
    .map((agent) => ({ ...agent, tools: unique(agent.tools).filter((tool) => !isBuiltIn(tool)) }));
  const exported = format({ environment, design, agents, source });
  const unreachable = design.agents.map(({ name }) => name).filter((name) => !reachable.includes(name));
  if (unreachable.length === 0) return exported;
  return { ...exported, caveats: [...exported.caveats, `No edge leads to ${listOf(unreachable)}: not exported.`] };
}
