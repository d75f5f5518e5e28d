import type { Brief } from "../hazards/brief.js";
import type { HarmOf } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { secretOf } from "../hazards/leaks.js";
import type { Control } from "../policy/kinds/all.js";
import type { Exposer } from "../proof/exposers.js";
import { parametersOf } from "../schema/parameters.js";
import { covers } from "../schema/paths.js";
import { pathsOf } from "../schema/places.js";
import { unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { parseField, REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { labelled, sameFields } from "../system/labels.js";
import { rolesOf } from "../system/roles.js";
import { toolsOverSameData } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import { addressSources } from "./asks.js";
import { bind, bindAll } from "./bindings.js";
import { heldExposers, heldProbes, liveExposers } from "./exposers.js";
import type { Remedy } from "./remedies.js";
import { usesOf } from "./uses.js";

/** Hides the private field wherever the plans can do without it. A copy in another field is not private, and stays. */
export function hiding(brief: Brief, design: Design, { id }: Hazard, { from }: HarmOf<"secret">): Remedy {
  const { environment } = brief;
  const { field } = secretOf(environment, from);
  if (toolNamed(environment, field.tool).secrets) return { controls: [] };
  const homes = sameFields(environment, field);
  const reason = `Stops ${id}: no task needs to see it here.`;
  const exposers = heldExposers(brief, design, from);
  // A write hides what the reads of its store do.
  const inherits = ({ tool, args }: Exposer) =>
    tool.effect === "write" &&
    args.length === 0 &&
    exposers.some((other) => other.tool.effect === "read" && toolsOverSameData(environment, tool).includes(other.tool));
  const optional = exposers
    .filter(
      (one) =>
        !inherits(one) &&
        one.paths.every((path) => homes.some((home) => home.tool === one.tool.name && home.path === path)),
    )
    .map(({ tool, paths }) =>
      paths.map((path): Control => ({ kind: "redact", tool: tool.name, field: path || "*", reason })),
    );
  return { controls: [], optional, narrows: true };
}

/** Addresses may come from the user, and from the fields that the tasks take them from. */
function linksOn(brief: Brief, { id, tool }: Hazard): Control[] {
  return [...parametersOf(toolNamed(brief.environment, tool)).keys()].map((arg) => {
    const from = unique([REQUEST, ...addressSources(brief, tool, arg)]);
    return { kind: "links", tool, arg, from, reason: `Stops ${id}: no task needs another address.` };
  });
}

export function* againstLeak(
  brief: Brief,
  design: Design,
  hazard: Hazard,
  { from, inAddress }: HarmOf<"secret">,
): Generator<Remedy> {
  const { environment } = brief;
  const { id, tool } = hazard;
  const probing = heldProbes(brief, design, from);
  const reason = `Stops ${id}: a free search could guess the hidden field. \`matches\` on the tool would make this unnecessary.`;
  yield {
    controls: probing.flatMap((one) =>
      one.probes.flatMap((arg) => bind(brief, design, one.tool.name, arg, reason) ?? []),
    ),
  };
  if (inAddress) yield { controls: linksOn(brief, hazard) };
  const bindings = bindAll(brief, design, tool, [...parametersOf(toolNamed(environment, tool)).keys()], hazard);
  if (bindings) yield { controls: bindings };

  // A flow control refuses the next task that happens to need both tools. For a derived leak, that risk is taken
  // only between a read made for the secret and a tool that has a recipient or free text.
  const exposers = liveExposers(brief, design, from);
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
