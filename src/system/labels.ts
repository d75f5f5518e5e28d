import { EVERY, KEYS, nameIn, overlap, pathOf, valuesAt } from "../schema/paths.js";
import { fieldsIn } from "../schema/result-shape.js";
import { groupBy, memoize, perObject, unique } from "../support/collections.js";
import { own } from "../support/json.js";
import type { Tool } from "./environment.js";
import type { Field } from "./fields.js";
import { sourceName } from "./fields.js";
import { fitsNoResult, resultShapeOf, storeOf, toolsOverSameData } from "./stores.js";
import type { HasData } from "./tools.js";
import { tableOf, toolNamed } from "./tools.js";

type Label = "untrusted" | "private" | "userMaySee";

/** The paths in this tool's results that carry a label. A label follows the data, whichever tool it was written on. */
export function labelled(environment: HasData, tool: Tool, label: Label): string[] {
  return labels(environment)(label)(tool);
}

const labels = perObject((environment: HasData) =>
  memoize((label: Label) => {
    const written = environment.tools.flatMap((tool) =>
      (tool[label] ?? []).map((path): Field => ({ tool: tool.name, path: pathOf(path) })),
    );
    const followed = groupBy(
      written.flatMap((field) => sameFields(environment, field)),
      ({ tool }) => tool,
    );
    return (tool: Tool) =>
      unique([...(tool[label] ?? []).map(pathOf), ...(followed.get(tool.name) ?? []).map(({ path }) => path)]);
  }),
);

export function isLabelled(environment: HasData, { tool, path }: Field, label: Label): boolean {
  const reader = toolNamed(environment, tool);
  // A path that no known result has may be a labelled field in another envelope. A permission is never stretched so.
  const mayBe = (its: string) =>
    label !== "userMaySee" && nameIn(its) === nameIn(path) && fitsNoResult(environment, reader, path);
  return labelled(environment, reader, label).some((its) => overlap(its, path) || mayBe(its));
}

/**
 * Every field that shows the same data as this one, itself included: in the tools of its store, and under the same name
 * in any other, unless both say which store they are of.
 */
export function sameFields(environment: HasData, { tool, path }: Field): readonly Field[] {
  return knownSame(environment)(tool)(path);
}

const knownSame = perObject((environment: HasData) =>
  memoize((tool: string) => memoize((path: string) => findSame(environment, { tool, path }))),
);

function findSame(environment: HasData, field: Field): Field[] {
  const home = toolNamed(environment, field.tool);
  const store = storeOf(environment, home);
  const name = field.path.endsWith(KEYS) ? "" : nameIn(field.path);
  // A table's tools keep a field at one path. A tool that puts the rows into an envelope has another.
  const hasThisPath = (other: Tool) => {
    const table = tableOf(other);
    if (table === undefined) return false;
    return tableOf(home) !== undefined || valuesAt(own(environment.world ?? {}, table), field.path).length > 0;
  };
  const namesakes = fieldsNamed(environment, name).filter(({ tool: other }) => {
    const its = storeOf(environment, toolNamed(environment, other));
    return (
      other !== field.tool &&
      (store === undefined || its === undefined || (its === store && !hasThisPath(toolNamed(environment, other))))
    );
  });
  const inStore = toolsOverSameData(environment, home)
    .map((tool) => ({ tool: tool.name, path: field.path }))
    // A tool of the store that is known to keep the field elsewhere does not also keep it here.
    .filter(
      ({ tool, path }) =>
        !namesakes.some((other) => other.tool === tool) ||
        !fitsNoResult(environment, toolNamed(environment, tool), path),
    );
  return unique([...inStore, ...namesakes], sourceName);
}

/** Every known field of every tool that has this name, however deep it lies. */
export function fieldsNamed(environment: HasData, name: string): Field[] {
  return fieldsByName(environment).get(name) ?? [];
}

const fieldsByName = perObject((environment: HasData) => {
  const fields = environment.tools.flatMap((tool) =>
    fieldsIn(resultShapeOf(environment, tool))
      .filter((path) => !path.endsWith(EVERY) && !path.endsWith(KEYS))
      .map((path): Field => ({ tool: tool.name, path })),
  );
  return groupBy(fields, ({ path }) => nameIn(path));
});
