import type { Brief } from "../hazards/brief.js";
import { secretOf } from "../hazards/leaks.js";
import { hiddenFrom } from "../policy/redact.js";
import { type Exposer, exposersOf } from "../proof/exposers.js";
import { parametersOf } from "../schema/parameters.js";
import { covers } from "../schema/paths.js";
import { pathsOf } from "../schema/places.js";
import type { Control, Design } from "../system/design.js";
import type { HazardOf } from "../system/environment.js";
import { parseField, REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { labelled, readersOfSameData } from "../system/labels.js";
import { rolesOf } from "../system/roles.js";
import { toolNamed } from "../system/tools.js";
import { bindAll } from "./bindings.js";
import type { Remedy } from "./remedies.js";
import { usesOf } from "./sources.js";

function heldExposers({ environment }: Brief, design: Design, { from }: HazardOf<"leak">): Exposer[] {
  const sees = ({ tool, paths, args }: Exposer, agent: string) => {
    const hidden = hiddenFrom(design, tool.name, agent);
    return [...paths, ...args].some((path) => !hidden.some((its) => covers(its, path)));
  };
  const exposers = exposersOf(environment, secretOf(environment, from));
  return exposers.filter((one) =>
    teamOf(design)
      .holdersOf(one.tool.name)
      .some((agent) => sees(one, agent)),
  );
}

/** Hides the private field wherever the plans can do without it. A copy in another field is not private, and stays. */
export function hiding(brief: Brief, design: Design, hazard: HazardOf<"leak">): Remedy {
  const { environment } = brief;
  const { field } = secretOf(environment, hazard.from);
  const home = readersOfSameData(environment, toolNamed(environment, field.tool));
  const reason = `Stops ${hazard.id}: no task needs to see it here.`;
  const optional = heldExposers(brief, design, hazard)
    .filter(
      ({ tool, args, paths }) =>
        args.length > 0 || (home.includes(tool) && paths.every((path) => covers(field.path, path))),
    )
    .map(({ tool }): Control[] => [{ kind: "redact", tool: tool.name, field: field.path || "*", reason }]);
  return { controls: [], optional, narrows: true };
}

export function* againstLeak(brief: Brief, design: Design, hazard: HazardOf<"leak">): Generator<Remedy> {
  const { environment } = brief;
  const { id, tool, from } = hazard;
  const bindings = bindAll(brief, design, tool, [...parametersOf(toolNamed(environment, tool)).keys()], hazard);
  if (bindings) yield { controls: bindings };

  // A flow control refuses the next task that happens to need both tools. For a derived leak, that risk is taken
  // only between a read made for the secret and a tool that has a recipient or free text.
  const exposers = heldExposers(brief, design, hazard).map((exposer) => exposer.tool.name);
  const isChannel = (name: string) =>
    [...rolesOf(toolNamed(environment, name)).values()].some((role) => role !== "amount");
  if (hazard.derived && (!isChannel(tool) || exposers.some((reader) => isEverydayLookUp(brief, reader)))) return;
  const flowsOn = (outlet: string, reason: string) =>
    exposers.map((reader): Control[] => [{ kind: "flow", tool: outlet, from: reader, reason }]);
  const own = flowsOn(tool, `Stops ${id}: no task needs this after seeing ${from}.`);
  yield { controls: [], optional: own };
  const stores = environment.tools.filter(
    ({ name, effect }) => effect === "write" && name !== tool && teamOf(design).holdersOf(name).length > 0,
  );
  const others = stores
    .filter(({ name }) => !hazard.derived || isChannel(name))
    .flatMap(({ name }) => flowsOn(name, `Stops ${id}: this could store ${from} for a later request.`));
  yield { controls: [], optional: [...own, ...others] };
  // Even if the value can be stored for later, this shuts the direct way.
  if (!hazard.derived) yield { controls: [], optional: own, narrows: true };
}

/** Whether plans go on to writes with something from this tool that is not private. */
function isEverydayLookUp(brief: Brief, reader: string): boolean {
  const { environment } = brief;
  const secrets = labelled(environment, toolNamed(environment, reader), "private");
  const isPlain = (source: string) => {
    const field = parseField(environment, source);
    return field?.tool === reader && !secrets.some((path) => covers(path, field.path));
  };
  const writes = environment.tools.filter(({ effect }) => effect === "write");
  const uses = writes.flatMap((tool) => pathsOf(tool).flatMap((arg) => usesOf(brief, tool.name, arg)));
  return uses.some(({ sources }) => !sources.includes(REQUEST) && sources.some(isPlain));
}
