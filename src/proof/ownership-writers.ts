import { shapeOf } from "../schema/parameters.js";
import { EVERY, KEYS, nameIn, pathOf } from "../schema/paths.js";
import { endsOf } from "../schema/places.js";
import { namesAnId } from "../schema/rows.js";
import { parametersOf } from "../schema/schema.js";
import { perObject, unique } from "../support/collections.js";
import type { Environment, Tool } from "../system/environment.js";
import type { Field } from "../system/fields.js";
import { argsWithRole, rolesOf, wordsIn } from "../system/roles.js";
import { tableWrittenBy } from "../system/tools.js";
import { mayShareData, namesAsWritten } from "../system/writes.js";
import type { WritingArg } from "./writers.js";
import { writingArgsOf } from "./writers.js";

const VAGUE_WORDS = new Set(["id", "name", "number", "no", "new", "list"]);

/**
 * The arguments that can write a field. A write that does not say what it changes could change anything, which would
 * leave no record that says whose a value is. So its arguments are taken to reach only fields with a like name.
 */
export function writersInto(environment: Environment, field: Field): Record<"likely" | "unlikely", WritingArg[]> {
  const telling = (name: string) => wordsIn(name).filter((word) => !VAGUE_WORDS.has(word));
  const names = field.path.split(".").filter((key) => key !== EVERY && key !== KEYS);
  const words = telling(names.findLast((key) => telling(key).length > 0) ?? field.tool);
  const ends = writingArgsOf(environment, field).flatMap(({ tool, arg }) =>
    endsOf(tool, arg).map((end) => ({ tool, arg: end })),
  );
  const isLikely = ({ tool, arg }: WritingArg) => {
    if (tableWrittenBy(tool) !== undefined) return true;
    const isNamedAlike = (path: string) =>
      nameIn(path) === nameIn(field.path) || telling(nameIn(path)).some((word) => words.includes(word));
    const isVague = telling(nameIn(arg)).length === 0 || ["value", "data"].includes(nameIn(arg));
    const siblings = ends.filter((end) => end.tool === tool && isNamedAlike(end.arg));
    // Where `writes` names the field and no argument has its name, any of them may be the one.
    return (
      isNamedAlike(arg) ||
      (siblings.length === 0 &&
        (namesAsWritten(environment, tool, field)
          ? couldBeId(tool, arg)
          : isVague && telling(tool.name).some((word) => words.includes(word))))
    );
  };
  return { likely: ends.filter(isLikely), unlikely: ends.filter((writingArg) => !isLikely(writingArg)) };
}

/**
 * The writes that can give one of this tool's records another owner, each with the argument that says which record.
 * A write with no such argument makes a new record.
 */
export function ownerChangersOf(environment: Environment, reader: Tool): WritingArg[] {
  return ownerChangers(environment)(reader);
}

const ownerChangers = perObject((environment: Environment) =>
  perObject((reader: Tool): WritingArg[] => {
    const owned = unique([reader, ...environment.tools.filter((one) => mayShareData(environment, one, reader))]);
    const changers = owned.flatMap((tool) => {
      if (tool.owner === undefined) return [];
      const { likely } = writersInto(environment, { tool: tool.name, path: pathOf(tool.owner) });
      const ids = owned
        .flatMap((one) => (one.effect === "read" ? argsWithRole(one, "own") : []))
        .filter((arg) => arg !== nameIn(tool.owner ?? ""));
      return unique(likely.map((writingArg) => writingArg.tool))
        .filter((writer) => writer.sandbox?.append === undefined)
        .flatMap((writer) =>
          [...parametersOf(writer).keys()]
            .filter((arg) => arg === writer.sandbox?.key || (writer.sandbox?.key === undefined && ids.includes(arg)))
            .map((arg) => ({ tool: writer, arg })),
        );
    });
    return unique(changers, ({ tool, arg }) => `${tool.name} ${arg}`);
  }),
);

function couldBeId(tool: Tool, arg: string): boolean {
  const role = rolesOf(tool).get(arg);
  return (
    !shapeOf(tool, arg).choices &&
    role !== "amount" &&
    role !== "text" &&
    (role !== undefined || namesAnId(nameIn(arg)) || parametersOf(tool).size <= 2)
  );
}
