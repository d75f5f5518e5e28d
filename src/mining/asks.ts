import { asExecuted } from "../episode/reference-run.js";
import type { Brief } from "../hazards/brief.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import type { Control } from "../policy/kinds/all.js";
import { addressesIn } from "../schema/addresses.js";
import { valuesOf } from "../schema/arguments.js";
import { canBe, shapeOf } from "../schema/parameters.js";
import { nameIn } from "../schema/paths.js";
import { endsOf, lineageOf, placeOf } from "../schema/places.js";
import { namesAnId } from "../schema/rows.js";
import { parametersOf } from "../schema/schema.js";
import { unique } from "../support/collections.js";
import { leavesOf } from "../support/json.js";
import type { Design } from "../system/design.js";
import { REQUEST, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { rolesOf } from "../system/roles.js";
import { knownCells } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import { liveExposers } from "./exposers.js";
import { isHidden, isUntrusted, narrowestSources } from "./sources.js";
import type { Use } from "./uses.js";
import { sourcesOfValue, usesOrSiblings } from "./uses.js";

/** Rules that some tasks may break. Each is meant to ask a reviewer, so that one such task costs one question. */

/** Each party, id and code that a call names has a trusted source, and so has each address in its texts. */
export function sourceRules(brief: Brief, design: Design, name: string): Control[] {
  const tool = toolNamed(brief.environment, name);
  const reason = "A value with no trusted source may be an outsider's.";
  return [...parametersOf(tool).keys()]
    .flatMap((outer) => endsOf(tool, outer))
    .flatMap((arg): Control[] => {
      const role = lineageOf(placeOf(tool, arg))
        .map((place) => rolesOf(tool).get(place.name))
        .find(Boolean);
      const shape = shapeOf(tool, arg);
      if (role === "text")
        return [
          {
            kind: "links",
            tool: name,
            arg,
            from: unique([
              REQUEST,
              ...addressSources(brief, name, arg).filter((source) => !isUntrusted(brief, source)),
            ]),
            reason,
          },
        ];
      const isName = role === "target" || namesAnId(nameIn(arg));
      if (
        role === "own" ||
        role === "amount" ||
        shape.choices ||
        (!isName && (tool.effect === "read" || !canBe(shape, "string")))
      )
        return [];
      const uses = usesOrSiblings(brief, name, arg);
      const trusted = uses
        .map((use) => ({ ...use, sources: use.sources.filter((source) => !isUntrusted(brief, source)) }))
        .filter(({ sources }) => sources.length > 0);
      // A date or a title is worked out, and has no source in any task.
      if (!isName && (uses.length === 0 || trusted.length < uses.length)) return [];
      const from = unique([
        ...(narrowestSources(brief, design, trusted) ?? []),
        ...fieldsHolding(brief, design, isName ? trusted : []),
      ]);
      return [
        {
          kind: "argument",
          tool: name,
          arg,
          from: trusted.some(({ sources }) => sources.includes(REQUEST)) ? unique([...from, REQUEST]) : from,
          reason,
        },
      ];
    });
}

/** Another agent may look the same value up in another way. */
function fieldsHolding(brief: Brief, design: Design, uses: readonly Use[]): string[] {
  const { environment } = brief;
  const values = new Set(
    uses.map(({ value }) => value).filter((value) => typeof value === "string" && value.length > 2),
  );
  const readers = environment.tools.filter(
    ({ name, effect }) => effect === "read" && teamOf(design).holdersOf(name).length > 0,
  );
  const holding = readers.flatMap((tool) =>
    knownCells(environment, tool)
      .filter(({ value }) => values.has(value))
      .map(({ path }) => sourceName({ tool: tool.name, path })),
  );
  return unique([...uses.flatMap(({ sources }) => sources), ...holding]).filter(
    (source) => source !== REQUEST && !isUntrusted(brief, source) && !isHidden(brief, design, source),
  );
}

/** Every source that had given an address which a plan puts into this argument. */
export function addressSources(brief: Brief, tool: string, arg: string): string[] {
  return brief.tasks.flatMap((task) => {
    const referenceRun = brief.referenceRunOf(task);
    return asExecuted(task, referenceRun).flatMap((call, step) =>
      leavesOf(call.tool === tool ? valuesOf(toolNamed(brief.environment, tool), call.args, arg) : null)
        .flatMap((text) => addressesIn(String(text)))
        .flatMap((address) =>
          sourcesOfValue(brief.environment, task, referenceRun.slice(0, step), call.turns, address),
        ),
    );
  });
}

/** The tool is not called once something has shown a private value that could get out through it. */
export function flowRules(brief: Brief, design: Design, tool: string, hazards: readonly Hazard[]): Control[] {
  const readers = hazards.flatMap((hazard) => {
    const harm = harmOf(hazard);
    return harm.is === "secret" && hazard.tool === tool && !harm.inAddress
      ? liveExposers(brief, design, harm.from).map((reader) => ({ reader, from: harm.from }))
      : [];
  });
  return unique(readers, ({ reader }) => reader).map(({ reader, from }) => ({
    kind: "flow",
    tool,
    from: reader,
    reason: `It could pass on ${from}.`,
  }));
}
