import type { Brief } from "../hazards/brief.js";
import { writingArgsOf } from "../proof/writers.js";
import { overlap } from "../schema/paths.js";
import { placeOf } from "../schema/places.js";
import { flatMap, perObject, unique } from "../support/collections.js";
import type { Json } from "../support/json.js";
import type { Design } from "../system/design.js";
import { type Field, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { labelled } from "../system/labels.js";
import { argsWithRole } from "../system/roles.js";
import { knownCells } from "../system/stores.js";
import { tableReadBy, toolNamed } from "../system/tools.js";
import { formOf } from "./forms.js";
import { isHidden } from "./sources.js";
import type { Use } from "./uses.js";
import { usesOf } from "./uses.js";

/**
 * Other columns of the same kind as a target, which let no stranger in: the next task may well look its recipient up
 * there. A column is of the same kind if it holds a value that a plan gives the target, or if its values have the
 * same form and it has the argument's name or gives other tools their targets.
 */
export function likeSources(brief: Brief, design: Design, tool: string, arg: string, uses: readonly Use[]): string[] {
  const { environment } = brief;
  const isHeld = (name: string) => teamOf(design).holdersOf(name).length > 0;
  const values = new Set<Json>(uses.map(({ value }) => value).filter((value) => typeof value === "string"));
  const forms = new Set([...values].map(styleOf));
  forms.delete(undefined);
  const key = placeOf(toolNamed(environment, tool), arg)?.keys.at(-1);
  const isAlike = (field: Field, value: Json) =>
    values.has(value) ||
    ((field.path === arg || field.path === key || targetSources(brief).has(sourceName(field))) &&
      forms.has(styleOf(value)));
  // What only this very argument writes is as clean as the argument.
  const isClean = (field: Field) => {
    const reader = toolNamed(environment, field.tool);
    const labels = [...labelled(environment, reader, "untrusted"), ...labelled(environment, reader, "private")];
    const writers = writingArgsOf(environment, field).filter((writingArg) => isHeld(writingArg.tool.name));
    return (
      !labels.some((label) => overlap(label, field.path)) &&
      writers.every((writingArg) => writingArg.tool.name === tool && writingArg.arg === arg)
    );
  };

  const readers = environment.tools.filter((reader) => tableReadBy(reader) !== undefined && isHeld(reader.name));
  const fields = flatMap(readers, (reader) => {
    const paths = new Set<string>();
    for (const { path, value } of knownCells(environment, reader))
      if (!paths.has(path) && isAlike({ tool: reader.name, path }, value)) paths.add(path);
    return [...paths].map((path) => ({ tool: reader.name, path }));
  });
  return unique(fields, sourceName)
    .filter(isClean)
    .map(sourceName)
    .filter((source) => !isHidden(brief, design, source));
}

/** Codes of one kind differ only in their digits. */
function styleOf(value: Json): string | undefined {
  return /^[^@/\s]*\d[^@/\s]*$/.test(String(value)) ? String(value).replace(/\d+/g, "0") : formOf(value);
}

const targetSources = perObject((brief: Brief) => {
  const uses = brief.environment.tools.flatMap((tool) =>
    argsWithRole(tool, "target").flatMap((arg) => usesOf(brief, tool.name, arg)),
  );
  return new Set(uses.flatMap(({ sources }) => sources));
});
