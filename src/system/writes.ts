import { overlap } from "../schema/paths.js";
import { parametersOf } from "../schema/schema.js";
import { perObject } from "../support/collections.js";
import type { Tool } from "./environment.js";
import type { Field } from "./fields.js";
import { parseField } from "./fields.js";
import { sameFields } from "./labels.js";
import { storeOf } from "./stores.js";
import type { HasData } from "./tools.js";
import { isSimulated, storesArgs, tableOf, tableWrittenBy, toolNamed } from "./tools.js";

/** Which writes can change which data. */

/** Whether a call of this tool may change what the field holds. Where nothing says, it may. */
export function canChange(environment: HasData, writer: Tool, field: Field): boolean {
  if (writer.effect === "read") return false;
  const reader = toolNamed(environment, field.tool);
  if (namesAsWritten(environment, writer, field)) return true;
  const store = storeOf(environment, reader);
  if (tableWrittenBy(writer) !== undefined && store === storeOf(environment, writer)) {
    // A real update may keep up other fields beside those that it is given, and then `writes` says so.
    return (
      writer.sandbox?.remove !== undefined ||
      (writer.sandbox?.update !== undefined && storedArgs(writer).some((arg) => overlap(arg, field.path)))
    );
  }
  return (
    (isUndeclared(writer) && mayShareData(environment, writer, reader)) ||
    (isSimulated(reader) && tableWrittenBy(writer) !== undefined)
  );
}

/** Whether the tool's `writes` list this field, or one that shows the same data. */
export function namesAsWritten(environment: HasData, writer: Tool, field: Field): boolean {
  return writtenFields(environment)(writer).some(({ tool, path }) => tool === field.tool && overlap(path, field.path));
}

const writtenFields = perObject((environment: HasData) =>
  perObject(({ writes = [] }: Tool) =>
    writes
      .flatMap((source) => parseField(environment, source) ?? [])
      .flatMap((field) => sameFields(environment, field)),
  ),
);

/** A write for which neither a table nor `writes` says what it changes. */
export function isUndeclared(tool: Tool): boolean {
  return tool.effect === "write" && tableWrittenBy(tool) === undefined && tool.writes === undefined;
}

/** Two tools share data if they are of one store. With none stated they may, but only tools of a table write to it. */
export function mayShareData(environment: HasData, writer: Tool, reader: Tool): boolean {
  const [written, read] = [storeOf(environment, writer), storeOf(environment, reader)];
  return written !== undefined && read !== undefined ? written === read : tableOf(reader) === undefined;
}

/** The arguments that a table write stores. */
export function storedArgs(tool: Tool): string[] {
  return storesArgs(tool) ? [...parametersOf(tool).keys()].filter((arg) => arg !== tool.sandbox?.key) : [];
}
