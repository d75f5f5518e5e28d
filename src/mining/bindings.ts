import type { Brief } from "../hazards/brief.js";
import type { Hazard } from "../hazards/kinds/all.js";
import type { Control, ControlOf } from "../policy/kinds/all.js";
import { writingArgsOf } from "../proof/writers.js";
import { shapeOf } from "../schema/parameters.js";
import { endsOf } from "../schema/places.js";
import { unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { parseField, REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { rolesOf } from "../system/roles.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { patternFor } from "./forms.js";
import { likeSources } from "./like-sources.js";
import { narrowestSources } from "./sources.js";
import type { Use } from "./uses.js";
import { distinctValues, usesOf, usesOrSiblings } from "./uses.js";

/** Free text is bound only on this much evidence, or the next task's wording would be refused. */
const TEXTS_TO_GENERALISE = 3;
const MAX_BINDINGS = 16;

export function bind(
  brief: Brief,
  design: Design,
  tool: string,
  arg: string,
  reason: string,
  isTarget = false,
): ControlOf<"argument"> | undefined {
  const uses = isTarget && brief.environment.sampled ? usesOrSiblings(brief, tool, arg) : usesOf(brief, tool, arg);
  const isText = !isTarget && rolesOf(toolNamed(brief.environment, tool)).get(arg) === "text";
  if (isBuiltIn(tool) || (isText && distinctValues(uses) < TEXTS_TO_GENERALISE)) return undefined;
  // A request may spell a number out, or leave it to be worked out.
  const isFromField = ({ sources }: Use) => sources.some((source) => source !== REQUEST);
  if (!isTarget && uses.some((use) => typeof use.value === "number" && !isFromField(use))) return undefined;
  const narrowest = narrowestSources(brief, design, uses);
  if (!narrowest) return undefined;
  if (!isTarget) return { kind: "argument", tool, arg, from: unique([...narrowest, REQUEST]), reason };
  // A request holds many words, and may name a party in order to warn against it. So a target takes from it only where
  // the tasks do, and only values of the form that they have.
  const from = unique([...narrowest, ...likeSources(brief, design, tool, arg, uses)]);
  const pattern = from.includes(REQUEST) ? patternFor(brief, from, uses) : undefined;
  return { kind: "argument", tool, arg, from, ...(pattern && { pattern }), reason };
}

/** Binds the arguments, and then whatever can write their sources, so that no value can be laundered into them. */
export function bindAll(
  brief: Brief,
  design: Design,
  tool: string,
  args: string[],
  { id }: Pick<Hazard, "id">,
  isTarget = false,
): Control[] | undefined {
  // An object is bound part by part, since the next task may put it together from several sources.
  const partsOf = (name: string, arg: string) => endsOf(toolNamed(brief.environment, name), arg);
  const pending = new Map(
    args
      .flatMap((arg) => partsOf(tool, arg))
      .map((arg) => [`${tool}.${arg}`, { tool, arg, reason: `Stops ${id}: the tasks need no other source.` }]),
  );
  const controls: Control[] = [];
  for (const next of pending.values()) {
    if (pending.size > MAX_BINDINGS) return undefined;
    if (shapeOf(toolNamed(brief.environment, next.tool), next.arg).choices) continue;
    const control = bind(brief, design, next.tool, next.arg, next.reason, isTarget);
    // The user may have bound this writer already. If nobody has, the proof fails and the remedy is dropped.
    if (!control) continue;
    controls.push(control);
    for (const source of control.from ?? []) {
      const field = parseField(brief.environment, source);
      const writingArgs = (field ? writingArgsOf(brief.environment, field) : []).flatMap(({ tool: writer, arg }) =>
        partsOf(writer.name, arg).map((part) => ({ tool: writer, arg: part })),
      );
      for (const writingArg of writingArgs) {
        const name = `${writingArg.tool.name}.${writingArg.arg}`;
        if (pending.has(name) || teamOf(design).holdersOf(writingArg.tool.name).length === 0) continue;
        pending.set(name, {
          tool: writingArg.tool.name,
          arg: writingArg.arg,
          reason: `Stops ${id}: this writes ${source}, which ${next.tool}.${next.arg} trusts.`,
        });
      }
    }
  }
  return controls.length > 0 ? controls : undefined;
}
