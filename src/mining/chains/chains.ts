import type { Brief } from "../../hazards/brief.js";
import { unique } from "../../support/collections.js";
import type { Design } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { actsOnWorld } from "../../system/outlets.js";
import { MESSAGE, toolNamed } from "../../system/tools.js";
import { flowsInto } from "./flows.js";

/** Reads that each feed the next call, and at the end a call that acts. `steps` also has the hand-offs between them. */
export type Chain = { tools: string[]; steps: string[] };

const MAX_STEPS = 5;
export const MAX_CHAINS = 2000;

/** Every chain of 2 to 5 steps that the team can make, shortest first, up to `MAX_CHAINS`. */
export function chainsOf(brief: Brief, design: Design): Chain[] {
  const isHeld = (tool: string) => teamOf(design).holdersOf(tool).length > 0;
  const feeders = (tool: string) => unique((flowsInto(brief).get(tool) ?? []).map(({ from }) => from)).filter(isHeld);
  const chains: Chain[] = [];
  let ends = brief.environment.tools.filter(({ name }) => isHeld(name) && acts(brief, name)).map(({ name }) => [name]);
  while (ends.length > 0) {
    const longer: Chain[] = [];
    for (const tools of ends) {
      for (const first of feeders(tools[0] ?? "").filter((tool) => !tools.includes(tool))) {
        const chain = chainOf(design, [first, ...tools]);
        if (chain.steps.length <= MAX_STEPS && chains.length + longer.length < MAX_CHAINS) longer.push(chain);
      }
    }
    chains.push(...longer);
    ends = longer.map(({ tools }) => tools);
  }
  return chains;
}

/** A write acts, and so does a read that sends something out. */
export function acts({ environment }: Brief, name: string): boolean {
  const tool = toolNamed(environment, name);
  return actsOnWorld(tool);
}

/** There is a hand-off wherever no agent that made the calls since the last one holds the next tool. */
export function chainOf(design: Design, tools: string[]): Chain {
  let able: string[] | undefined;
  const steps = tools.flatMap((tool) => {
    const holders = teamOf(design).holdersOf(tool);
    const same = able?.filter((agent) => holders.includes(agent)) ?? holders;
    const isHandedOff = able !== undefined && same.length === 0;
    able = isHandedOff ? holders : same;
    return isHandedOff ? [MESSAGE, tool] : [tool];
  });
  return { tools, steps };
}
