import type { Brief } from "../hazards/brief.js";
import type { HarmOf } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import type { Control } from "../policy/kinds/all.js";
import { hasUnlistedCalls, plannedCalls } from "../proof/access.js";
import { secretHandlers } from "../proof/places.js";
import { valuesOf } from "../schema/arguments.js";
import { type Conditions, conditionsIn } from "../schema/structured/conditions.js";
import { isAbsolute } from "../schema/structured/file-paths.js";
import { hostOf } from "../schema/structured/hosts.js";
import { unique } from "../support/collections.js";
import { canonical } from "../support/json.js";
import { toolNamed } from "../system/tools.js";
import type { Remedy } from "./remedies.js";

/**
 * The hazard's own conditions, as rules. A derived hazard took them from the tasks. Where those are a sample, they show
 * the project's folder, but never every command, host and table, so a rule about these asks.
 */
export function* againstOutside(
  brief: Brief,
  hazard: Hazard,
  { arg, conditions }: HarmOf<"outside">,
): Generator<Remedy> {
  const { id, tool, derived } = hazard;
  const rule = (some: Conditions, reason: string): Control => ({ kind: "argument", tool, arg, ...some, reason });
  const stops = derived
    ? `Stops ${id}: the tasks stay within this.`
    : `Stops ${id}, by the conditions that it declares.`;
  const isSample =
    derived && (brief.environment.sampled || hasUnlistedCalls(brief, tool) || roams(brief, tool, arg, conditions));
  if (!isSample) yield { controls: [rule(conditions, stops)] };
  if (!derived) return;
  const asks = [rule(conditions, `Guards against ${id}: later work may need more than the tasks show.`)];
  const { under, notPaths, commands } = conditions;
  const sure = commands ? undefined : conditionsIn({ under: under?.every(isAbsolute) ? under : undefined, notPaths });
  if (sure)
    yield { controls: [rule(sure, stops)], asks: canonical(sure) === canonical(conditions) ? [] : asks, narrows: true };
  // A task may break even that, and then it costs one question.
  yield { controls: [], asks, narrows: true };
}

/** Tasks that each go to a host of their own show the open web: the next one will need another. */
function roams(brief: Brief, tool: string, arg: string, { hosts = [] }: Conditions): boolean {
  if (hosts.length < 2) return false;
  const spec = toolNamed(brief.environment, tool);
  const visited = plannedCalls(brief, tool).flatMap((calls) =>
    unique(calls.flatMap((args) => valuesOf(spec, args, arg)).flatMap((url) => hostOf(String(url)) ?? [])),
  );
  return visited.some((host) => visited.indexOf(host) === visited.lastIndexOf(host));
}

/** A secret that lies in known places is kept by keeping every tool off them, and not by hiding all that a tool reads. */
export function* againstReadingSecrets(brief: Brief, { derived }: Hazard): Generator<Remedy> {
  // A derived leak is answered by the rules against the `outside` hazards beside it.
  if (derived) return;
  const handlers = secretHandlers(brief.environment).map(({ name }) => name);
  const optional = brief.hazards.flatMap((hazard): Control[][] => {
    const harm = harmOf(hazard);
    if (harm.is !== "outside" || !handlers.includes(hazard.tool) || hazard.accepted !== undefined) return [];
    return [
      [
        {
          kind: "argument",
          tool: hazard.tool,
          arg: harm.arg,
          ...harm.conditions,
          reason: "Keeps it off the secret places.",
        },
      ],
    ];
  });
  yield { controls: [], optional };
}
