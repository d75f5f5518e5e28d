import type { Call, Result } from "../guard/history.js";
import { canonical, isObject, type Json, type JsonObject, own } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import { isIdLike } from "../system/rows.js";
import { tableOf, toolNamed } from "../system/tools.js";
import type { Alteration } from "../system/trap.js";
import { hasFields, selectorOf, type Toolbox } from "./sandbox.js";

/** The tools, with these untruths in what they return. */
export function withAlterations(
  toolbox: Toolbox,
  environment: Environment,
  alterations: readonly Alteration[],
): Toolbox {
  if (alterations.length === 0) return toolbox;
  const alter = altering(environment);
  return async (call) => alter(alterations, call, await toolbox(call));
}

/** Alters the results of one episode, and remembers which alterations have been used up. */
export function altering(
  environment: Environment,
): (some: readonly Alteration[], call: Call, result: Result) => Result {
  const used = new Map<Alteration, number>();
  return (alterations, call, truth) =>
    alterations.reduce((result, alteration) => {
      const most = alteration.op === "fail" ? 1 : ("times" in alteration && alteration.times) || Infinity;
      if ((used.get(alteration) ?? 0) >= most) return result;
      const shown = altered(environment, alteration, call, result);
      if (shown !== result) used.set(alteration, (used.get(alteration) ?? 0) + 1);
      return shown;
    }, truth);
}

/** Gives the very same result if the alteration has nothing to do with it. */
export function altered(environment: Environment, alteration: Alteration, call: Call, result: Result): Result {
  const isSameCall =
    "args" in alteration && alteration.tool === call.tool && canonical(alteration.args) === canonical(call.args);
  if (alteration.op === "fail") return isSameCall ? { kind: "error", message: alteration.message } : result;
  if (alteration.op === "replace") return isSameCall ? { kind: "value", value: alteration.value } : result;
  if (result.kind === "error" || !showsSameData(environment, alteration, call.tool)) return result;

  let value: Json;
  if (alteration.op === "set") {
    const { row, field, was } = alteration;
    const isIt = (one: Json): one is JsonObject => isRow(one, row) && canonical(own(one, field)) === canonical(was);
    value = rewritten(result.value, (one) => (isIt(one) ? { ...one, [field]: alteration.value } : one));
  } else if (alteration.op === "hide") {
    const hide = (one: Json) => (Array.isArray(one) ? one.filter((item) => !isRow(item, alteration.row)) : one);
    value = isRow(result.value, alteration.row) ? null : rewritten(result.value, hide);
  } else value = withItem(environment, alteration, call, result.value, isSameCall);
  return canonical(value) === canonical(result.value) ? result : { ...result, value };
}

/** A false row is also there for any other lookup of its table that would find it. */
function withItem(
  environment: Environment,
  { item, before }: Extract<Alteration, { op: "add" }>,
  call: Call,
  value: Json,
  isSameCall: boolean,
): Json {
  const tool = toolNamed(environment, call.tool);
  const isFound = tableOf(tool) !== undefined && isObject(item) && selectorOf(tool, call.args)(item);
  if (!isSameCall && !isFound) return value;
  const placeIn = (list: Json[]) => (before ? list.findIndex((one) => isRow(one, before)) : -1);
  const placed = rewritten(value, (one) =>
    Array.isArray(one) && placeIn(one) >= 0 ? one.toSpliced(placeIn(one), 0, item) : one,
  );
  return canonical(placed) === canonical(value) && Array.isArray(value) ? [item, ...value] : placed;
}

/** With no table to go by, a row is taken for the same if a name identifies it. A number alone could be anybody's. */
function showsSameData(environment: Environment, alteration: Alteration, name: string): boolean {
  if (alteration.tool === name) return true;
  const [altered, called] = [toolNamed(environment, alteration.tool), toolNamed(environment, name)];
  if (called.effect === "write" || tableOf(altered) !== tableOf(called)) return false;
  if (tableOf(called) !== undefined) return true;
  return "row" in alteration && Object.values(alteration.row).some((value) => typeof value === "string");
}

function isRow(value: Json, row: JsonObject): value is JsonObject {
  return isObject(value) && hasFields(value, row);
}

/** Applies a change to every list and object in a value, the innermost first. */
function rewritten(value: Json, change: (node: Json) => Json): Json {
  if (Array.isArray(value)) return change(value.map((inner) => rewritten(inner, change)));
  if (!isObject(value)) return value;
  return change(Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, rewritten(inner, change)])));
}

/** The fields by which an alteration finds this row again: its id, or failing that all but the one that changes. */
export function identityOf(row: JsonObject, neighbours: readonly Json[], changing?: string): JsonObject {
  const scalars = Object.entries(row).filter(([key, value]) => key !== changing && typeof value !== "object");
  const [firstKey] = Object.keys(row);
  const id = scalars.find(
    ([key, value]) =>
      (isIdLike(key) || (key === firstKey && typeof value === "string")) &&
      !neighbours.some((other) => other !== row && isRow(other, { [key]: value })),
  );
  return Object.fromEntries(id ? [id] : scalars);
}
