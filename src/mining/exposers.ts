import type { Brief } from "../hazards/brief.js";
import { secretOf } from "../hazards/leaks.js";
import { factsOn } from "../policy/controls.js";
import { factsThat } from "../policy/facts.js";
import { hiddenFrom } from "../policy/screen.js";
import type { Exposer } from "../proof/exposers.js";
import { exposersOf } from "../proof/exposers.js";
import { covers } from "../schema/paths.js";
import { unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";

/** The tools that show the private field to some holder. */
export function heldExposers({ environment }: Brief, design: Design, from: string): Exposer[] {
  const sees = ({ tool, paths, args }: Exposer, agent: string) => {
    const hidden = hiddenFrom({ environment, design }, tool.name, agent);
    const named = factsThat(factsOn(design, tool.name, agent), "hidden").map(({ path }) => path);
    return (
      paths.some((path) => !hidden.some((its) => covers(its, path))) ||
      args.some((arg) => !named.some((its) => covers(its, arg)))
    );
  };
  return exposersOf(environment, secretOf(environment, from)).filter((one) =>
    teamOf(design)
      .holdersOf(one.tool.name)
      .some((agent) => sees(one, agent)),
  );
}

/** The tools whose arguments some holder could guess it with. */
export function heldProbes({ environment }: Brief, design: Design, from: string): Exposer[] {
  return exposersOf(environment, secretOf(environment, from)).filter(
    ({ tool, probes }) => probes.length > 0 && teamOf(design).holdersOf(tool.name).length > 0,
  );
}

export function liveExposers(brief: Brief, design: Design, from: string): string[] {
  return unique(
    [...heldExposers(brief, design, from), ...heldProbes(brief, design, from)].map(({ tool }) => tool.name),
  );
}
