import { parametersOf } from "../schema/parameters.js";
import { covers, overlap } from "../schema/paths.js";
import { placeOf, wholePartsOf } from "../schema/places.js";
import { groupBy, perObject } from "../support/collections.js";
import type { Environment, Tool } from "../system/environment.js";
import { type Field, parseField } from "../system/fields.js";
import { toolsOverSameData } from "../system/labels.js";
import { storesArgs, tableOf, tableReadBy, tableWrittenBy, toolNamed } from "../system/tools.js";

/** An argument whose value can end up in a field. */
type Inlet = { tool: Tool; arg: string };

/** Every argument of every tool, held or not, that can put a value into this field. */
export function inletsOf(environment: Environment, field: Field): Inlet[] {
  const reader = toolNamed(environment, field.tool);
  const table = tableReadBy(reader);
  const sameData = toolsOverSameData(environment, reader);
  const direct = (table === undefined ? [] : sameData).flatMap((tool) =>
    storedArgs(tool).flatMap((name) => placesStoredAt(tool, name, field.path).map((arg) => ({ tool, arg }))),
  );
  const { declared, undeclared, inTables } = writersOf(environment);
  const named = sameData
    .flatMap(({ name }) => declared.get(name) ?? [])
    .filter(({ path }) => overlap(path, field.path));
  const opaque = [
    ...named.map(({ writer }) => writer),
    ...(table === undefined ? undeclared : []),
    // A simulation can read the tables, and what a write answers may repeat what it was given.
    ...(reader.sandbox?.module ? inTables : []),
    ...(table === undefined && reader.effect === "write" ? [reader] : []),
  ];
  return [
    ...direct,
    ...[...new Set(opaque)].flatMap((tool) => [...parametersOf(tool).keys()].map((arg) => ({ tool, arg }))),
  ];
}

/** The smallest places in a stored argument that can end up at this path of its row. */
function placesStoredAt(tool: Tool, arg: string, path: string): string[] {
  if (covers(path, arg)) return [arg];
  if (!covers(arg, path)) return [];
  const parts = wholePartsOf(tool, arg);
  if (parts.length > 0) return parts.flatMap(({ name }) => placesStoredAt(tool, name, path));
  // With more than one key to go, a key that holds a dot could reach the path too.
  const place = placeOf(tool, path);
  return place?.parent?.name === arg && place.keys.at(-1)?.includes(".") === false ? [path] : [arg];
}

/** The arguments that a table write stores. */
export function storedArgs(tool: Tool): string[] {
  return storesArgs(tool) ? [...parametersOf(tool).keys()].filter((arg) => arg !== tool.sandbox?.key) : [];
}

/** Whether what one tool writes can come back from another. */
export function canReadBack(environment: Environment, writer: Tool, reader: Tool): boolean {
  const { declared, undeclared, inTables } = writersOf(environment);
  if (tableWrittenBy(reader) !== undefined) return false;
  const isNamed = toolsOverSameData(environment, reader).some(({ name }) =>
    declared.get(name)?.some((one) => one.writer === writer),
  );
  if (isNamed) return true;
  if (inTables.includes(writer)) return tableOf(writer) === tableOf(reader) || reader.sandbox?.module !== undefined;
  return undeclared.includes(writer) && tableOf(reader) === undefined && reader.effect === "read";
}

const writersOf = perObject((environment: Environment) => {
  const writes = environment.tools.filter(({ effect }) => effect === "write");
  const named = writes.flatMap((writer) =>
    (writer.writes ?? []).flatMap((source) => {
      const field = parseField(environment, source);
      return field ? [{ ...field, writer }] : [];
    }),
  );
  return {
    declared: groupBy(named, ({ tool }) => tool),
    undeclared: writes.filter((tool) => tableWrittenBy(tool) === undefined && tool.writes === undefined),
    inTables: writes.filter((tool) => storedArgs(tool).length > 0),
  };
});
