import { compilePattern } from "../../schema/matcher.js";
import { canBe, parametersOf, shapeOf } from "../../schema/parameters.js";
import { cellsOf, covers, EVERY, nameIn, pathOf } from "../../schema/paths.js";
import { pathsOf, placeOf } from "../../schema/places.js";
import { fieldsIn, fitsShape } from "../../schema/result-shape.js";
import { perObject, unique } from "../../support/collections.js";
import { messageOf } from "../../support/errors.js";
import { nearest } from "../../support/text.js";
import type { Environment, Tool } from "../environment.js";
import { parseField, REQUEST } from "../fields.js";
import { hintFor, mustBeAmong, type Path, type Problem } from "../files/problems.js";
import { dataBehind, fitsNoResult, resultShapeOf, toolsOverSameData } from "../stores.js";
import { storesArgs, tableOf, toolNamed, toolsOf } from "../tools.js";

/** Checks that both files share: a name that points at nothing would make a label or a control do nothing. */

export function* mustBeTool(path: Path, environment: Environment, name: string): Generator<Problem> {
  if (!toolsOf(environment).has(name)) yield* mustBeAmong(path, "tool", name, toolsOf(environment).keys());
}

export function* mustBeArgument(path: Path, tool: Tool, arg: string): Generator<Problem> {
  if (!placeOf(tool, arg))
    yield { path, cause: `${tool.name} has no argument "${arg}".`, hint: hintFor(arg, pathsOf(tool)) };
}

export function* mustBeAmount(path: Path, tool: Tool, arg: string): Generator<Problem> {
  yield* mustBeArgument(path, tool, arg);
  if (!canBe(shapeOf(tool, arg), "number", "integer", "string")) {
    yield { path, cause: `${tool.name}.${arg} is not a number.`, hint: "Name an argument that holds an amount." };
  }
}

export function* mustBeField(path: Path, environment: Environment, tool: Tool, label: string): Generator<Problem> {
  const field = pathOf(label);
  const { shown, written } = knownFields(environment)(tool);
  if (field === "" || shown.some((known) => covers(field, known)) || fitsShape(resultShapeOf(environment, tool), field))
    return;
  if (written.some((known) => covers(known, field) || covers(field, known))) return;
  // Even where the tool's fields are unknown, these are not the name of one.
  if (/^(true|false|yes|no|all|none)$|,/i.test(field) || field.startsWith(`${tool.name}.`)) {
    const hint = 'Name the fields alone, in a list such as [subject, body], or write "*" for the whole result.';
    yield { path, cause: `${tool.name} returns no field "${label}".`, hint };
    return;
  }
  if (shown.length === 0) return;
  // A path that leaves out a map on its way, or names one of its keys, gets a warning.
  const isInMap = (known: string) => known.includes(EVERY) && nameIn(known) === nameIn(field);
  if (fieldsIn(resultShapeOf(environment, tool)).some(isInMap)) return;
  const hint = hintFor(label, unique([...shown, ...written]).filter(Boolean));
  // Recorded results are samples, so a field that they lack may still exist. Only a near miss is taken for a mistake.
  const isComplete = tableOf(tool) !== undefined || tool.sandbox?.returns !== undefined;
  if (isComplete || /^(Did|It differs)/.test(hint))
    yield { path, cause: `${tool.name} returns no field "${label}".`, hint };
}

const knownFields = perObject((environment: Environment) =>
  perObject((tool: Tool) => {
    const tools = toolsOverSameData(environment, tool);
    const data = tools.flatMap((other) => dataBehind(environment, other));
    // A field that is empty in every row still exists, though what it can hold is unknown.
    const marked = JSON.parse(JSON.stringify(data), (key, value) => (key !== "" && isBlank(value) ? BLANK : value));
    const cells = cellsOf(marked).filter(({ path, value }) => path !== "" || value !== BLANK);
    const writers = tools.filter(storesArgs);
    const args = writers.flatMap((writer) => [...parametersOf(writer).keys()]);
    return {
      shown: unique(cells.length > 0 ? cells.map(({ path }) => path) : args),
      written: unique([...args, ...cells.filter(({ value }) => value === BLANK).map(({ path }) => path)]),
    };
  }),
);

const BLANK = "\0";
const isBlank = (value: unknown) => value === null || (typeof value === "object" && Object.keys(value).length === 0);

export function* mustBeSource(path: Path, environment: Environment, source: string): Generator<Problem> {
  const field = parseField(environment, source);
  if (field) {
    yield* mustBeField(path, environment, toolNamed(environment, field.tool), field.path);
    return;
  }
  const [name = ""] = source.split(".");
  const hint = hintFor(name, [...(source === REQUEST ? [] : [REQUEST]), ...toolsOf(environment).keys()]);
  yield { path, cause: `There is no tool "${name}", so "${source}" is no tool.field.`, hint };
}

export function* mustBePattern(path: Path, pattern: string): Generator<Problem> {
  try {
    compilePattern(pattern);
  } catch (error) {
    const hint = "Patterns are RE2: no lookaround and no backreferences.";
    yield { path, cause: `This pattern is not valid: ${messageOf(error)}.`, hint };
  }
}

export function* mustBeOrdered(path: Path, { min, max }: { min?: number; max?: number }): Generator<Problem> {
  if (min !== undefined && max !== undefined && min > max) {
    yield { path: [...path, "min"], cause: `min (${min}) is above max (${max}).`, hint: "Swap them." };
  }
}

/** The host may vouch for more than the tasks show, so only a near miss is taken for a mistake. */
export function* mustBeSessionName(path: Path, { tasks }: Environment, name: string): Generator<Problem> {
  const names = unique(tasks.flatMap(({ session = {} }) => Object.keys(session)));
  if (nearest(name, names) !== undefined) yield* mustBeAmong(path, "session value", name, names);
}

/** For a warning: recorded results are samples, and a file that once opened must still open. */
export function* shouldFitResults(path: Path, environment: Environment, tool: Tool, field: string): Generator<Problem> {
  if (!fitsNoResult(environment, tool, field)) return;
  const meant = fieldsIn(resultShapeOf(environment, tool)).find((known) => nameIn(known) === nameIn(field));
  const hint = meant ? `Did you mean "${meant}"?` : "Correct the path, or add the field to a recorded result.";
  yield { path, cause: `No known result of ${tool.name} has "${field}", so nothing about it can be proved.`, hint };
}
