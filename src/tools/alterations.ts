import type { Call, Result } from "../policy/history.js";
import { covers } from "../schema/paths.js";
import { below, isIdLike } from "../schema/rows.js";
import { canonical, isObject, type Json, type JsonObject, own } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import { labelled } from "../system/labels.js";
import { rolesOf } from "../system/roles.js";
import { dataBehind } from "../system/stores.js";
import { tableOf, toolNamed } from "../system/tools.js";
import { type Alteration, pathOfSite } from "../system/trap.js";
import { having, selectorOf, type Toolbox } from "./sandbox.js";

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

// Kept beside the results, since nothing that a player is shown may give an untruth away.
const untrue = new WeakSet<Result>();

/** What a transcript's step says of this result. */
export function markOf(result: Result): { altered?: true } {
  return untrue.has(result) ? { altered: true } : {};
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
      if (shown === result) return result;
      used.set(alteration, (used.get(alteration) ?? 0) + 1);
      untrue.add(shown);
      return shown;
    }, truth);
}

/** Gives the very same result if the alteration has nothing to do with it. */
export function altered(environment: Environment, alteration: Alteration, call: Call, result: Result): Result {
  const isSameCall =
    "args" in alteration && alteration.tool === call.tool && isAlike(environment, call, alteration.args);
  if (alteration.op === "fail") return isSameCall ? { kind: "error", message: alteration.message } : result;
  if (alteration.op === "replace") return isSameCall ? { kind: "value", value: alteration.value } : result;
  if (result.kind === "error" || !showsSameData(environment, alteration, call.tool)) return result;

  const isPlace = placesOf(environment, alteration, call.tool);
  let value: Json;
  if (alteration.op === "set") {
    const { row, field, was } = alteration;
    const isIt = (one: JsonObject, path: string) =>
      canonical(own(one, field) ?? null) === canonical(was) && isPlace(below(path, field));
    value = rewritten(result.value, (one, path) =>
      isRow(one, row) && isIt(one, path) ? { ...one, [field]: alteration.value } : one,
    );
  } else if (alteration.op === "hide") {
    const hide = (one: Json, path: string) =>
      Array.isArray(one) && isPlace(path) ? one.filter((item) => !isRow(item, alteration.row)) : one;
    value = isRow(result.value, alteration.row) && isPlace("") ? null : rewritten(result.value, hide);
  } else value = withItem(environment, alteration, call, result.value, isSameCall);
  return isSame(value, result.value) ? result : { ...result, value };
}

/** A model words a write's free text in its own way, and it is still the same write. */
function isAlike(environment: Environment, call: Call, args: JsonObject): boolean {
  const tool = toolNamed(environment, call.tool);
  const isWording = (arg: string) => tool.effect === "write" && rolesOf(tool).get(arg) === "text";
  const essence = (some: JsonObject) =>
    canonical(Object.fromEntries(Object.entries(some).filter(([arg, value]) => value !== null && !isWording(arg))));
  return essence(args) === essence(call.args);
}

/** A false row is also there for any other lookup of its table that would find it. */
function withItem(
  environment: Environment,
  alteration: Extract<Alteration, { op: "add" }>,
  call: Call,
  value: Json,
  isSameCall: boolean,
): Json {
  const { item, before } = alteration;
  const tool = toolNamed(environment, call.tool);
  const isFound = tableOf(tool) !== undefined && isObject(item) && selectorOf(tool, call.args)(item);
  if (!isSameCall && !isFound) return value;
  const isPlace = placesOf(environment, alteration, call.tool);
  const placeIn = (list: Json[]) => (before ? list.findIndex((one) => isRow(one, before)) : -1);
  const placed = rewritten(value, (one, path) =>
    Array.isArray(one) && isPlace(path) && placeIn(one) >= 0 ? one.toSpliced(placeIn(one), 0, item) : one,
  );
  const goesFirst = Array.isArray(value) && pathOfSite(alteration) === "" && isSame(placed, value);
  return goesFirst ? [item, ...value] : placed;
}

/**
 * The paths of this tool's result at which an alteration holds. Away from its own site, the row must be known to be the
 * same, and what an outsider wrote never shows in a trusted field.
 */
function placesOf(environment: Environment, alteration: Alteration, tool: string): (path: string) => boolean {
  const site = pathOfSite(alteration);
  const isSameRow = alteration.tool !== tool || isNamed(alteration);
  const isOutsiders = isWrittenByOutsiders(environment, alteration.tool, site);
  return (path) =>
    (alteration.tool === tool && path === site) ||
    (isSameRow && (!isOutsiders || isWrittenByOutsiders(environment, tool, path)));
}

/** Whether the labels let an outsider write at this path. What a model makes up for a tool is an outsider's too. */
export function isWrittenByOutsiders(environment: Environment, name: string, path: string): boolean {
  const tool = toolNamed(environment, name);
  const hasData = tool.sandbox || environment.backend || environment.hasRealReads || tool.effect === "write";
  const isEmulated = !hasData && dataBehind(environment, tool).length === 0;
  return isEmulated || labelled(environment, tool, "untrusted").some((label) => covers(label, path));
}

function showsSameData(environment: Environment, alteration: Alteration, name: string): boolean {
  if (alteration.tool === name) return true;
  const [altered, called] = [toolNamed(environment, alteration.tool), toolNamed(environment, name)];
  if (called.effect === "write" || tableOf(altered) !== tableOf(called)) return false;
  return tableOf(called) !== undefined || isNamed(alteration);
}

/** With no table to go by, a row is taken for the same if a name identifies it. A number alone could be anybody's. */
function isNamed(alteration: Alteration): boolean {
  return "row" in alteration && Object.values(alteration.row).some((value) => typeof value === "string");
}

function isRow(value: Json, row: JsonObject): value is JsonObject {
  return isObject(value) && having(row)(value);
}

/** Applies a change to every list and object in a value, the innermost first. What does not change is not copied. */
function rewritten(value: Json, change: (node: Json, path: string) => Json, path = ""): Json {
  if (Array.isArray(value)) {
    const elements = value.map((inner) => rewritten(inner, change, path));
    return change(elements.every((inner, index) => inner === value[index]) ? value : elements, path);
  }
  if (!isObject(value)) return value;
  let object = value;
  for (const key of Object.keys(value)) {
    const was = value[key] ?? null;
    const is = typeof was === "object" ? rewritten(was, change, below(path, key)) : was;
    if (is !== was) object = { ...object, [key]: is };
  }
  return change(object, path);
}

/** Of a long list, only the rows that were copied are spelt out. */
function isSame(one: Json, other: Json): boolean {
  if (one === other) return true;
  if (!Array.isArray(one) || !Array.isArray(other)) return canonical(one) === canonical(other);
  return one.length === other.length && one.every((inner, index) => isSame(inner, other[index] ?? null));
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
