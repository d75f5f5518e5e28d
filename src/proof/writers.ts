import { parametersOf } from "../schema/parameters.js";
import { covers, nameIn, overlap } from "../schema/paths.js";
import { placeOf, wholePartsOf } from "../schema/places.js";
import { fieldsIn } from "../schema/result-shape.js";
import { memoize, perObject } from "../support/collections.js";
import type { Environment, Tool } from "../system/environment.js";
import { type Field, parseField, sourceName } from "../system/fields.js";
import { sameFields } from "../system/labels.js";
import { resultShapeOf, storeOf } from "../system/stores.js";
import { isSimulated, tableReadBy, tableWrittenBy, toolNamed } from "../system/tools.js";
import { isUndeclared, mayShareData, namesAsWritten, storedArgs } from "../system/writes.js";

/** An argument whose value can end up in a field. */
export type WritingArg = { tool: Tool; arg: string };

/** Every argument of every tool, held or not, that can put a value into this field. */
export function writingArgsOf(environment: Environment, field: Field): WritingArg[] {
  return writingArgs(environment)(sourceName(field));
}

const writingArgs = perObject((environment: Environment) =>
  memoize((source: string): WritingArg[] => {
    const field = parseField(environment, source) ?? { tool: source, path: "" };
    const reader = toolNamed(environment, field.tool);
    const direct = sameFields(environment, field).flatMap(({ tool: name, path }) => {
      const tool = toolNamed(environment, name);
      return storedArgs(tool).flatMap((stored) => placesStoredAt(tool, stored, path).map((arg) => ({ tool, arg })));
    });
    const isOpaque = (writer: Tool) =>
      namesAsWritten(environment, writer, field) ||
      (isUndeclared(writer) && mayShareData(environment, writer, reader)) ||
      // A simulation can read the tables, and what a write answers may repeat what it was given.
      (isSimulated(reader) && storedArgs(writer).length > 0) ||
      (writer === reader && tableReadBy(reader) === undefined);
    const opaque = writesIn(environment).filter(isOpaque);
    return [...direct, ...opaque.flatMap((tool) => [...parametersOf(tool).keys()].map((arg) => ({ tool, arg })))];
  }),
);

const writesIn = perObject(({ tools }: Environment) => tools.filter(({ effect }) => effect === "write"));

/** The smallest places in a stored argument that can end up at this path of its row. */
function placesStoredAt(tool: Tool, arg: string, path: string): string[] {
  if (covers(path, arg)) return [arg];
  if (!overlap(arg, path)) return [];
  const parts = wholePartsOf(tool, arg);
  if (parts.length > 0) return parts.flatMap(({ name }) => placesStoredAt(tool, name, path));
  // With more than one key to go, a key that holds a dot could reach the path too.
  const place = placeOf(tool, path);
  return place?.parent?.name === arg && place.keys.at(-1)?.includes(".") === false ? [path] : [arg];
}

/** Whether what one tool writes can come back from another. Which rows are gone can spell a value too. */
export function canReadBack(environment: Environment, writer: Tool, reader: Tool): boolean {
  if (reader.sandbox?.append !== undefined) return false;
  if (namesAsWritten(environment, writer, { tool: reader.name, path: "" })) return true;
  const store = storeOf(environment, writer);
  const isOneStore = store !== undefined && store === storeOf(environment, reader);
  if (tableWrittenBy(writer) !== undefined) return isOneStore || isSimulated(reader);
  if (!isUndeclared(writer) || !mayShareData(environment, writer, reader)) return false;
  // A write may return the row that it changed. With no store to say so, its known results must show it.
  const isOthers = (name: string) => parametersOf(writer).has(name) && !parametersOf(reader).has(name);
  return (
    reader.effect === "read" || isOneStore || fieldsIn(resultShapeOf(environment, reader)).map(nameIn).some(isOthers)
  );
}
