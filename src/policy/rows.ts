import { isGiven, valuesOf } from "../schema/arguments.js";
import { matchesField, numberOf, totalOf } from "../schema/matcher.js";
import { pathOf, valuesAt } from "../schema/paths.js";
import { perObject } from "../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject } from "../support/json.js";
import type { ControlOf } from "../system/design.js";
import type { Tool } from "../system/environment.js";

/** Whether this one row meets every condition of a row control. */
export function rowAllows(control: ControlOf<"row">, row: Json, args: JsonObject, tool?: Tool): boolean {
  const { match, atMost, where, deepPaths } = conditionsOf(control);
  return singleRows(row, deepPaths).some(
    (single) =>
      match.every(([arg, field]) => isGiven(tool, args, arg) && isIn(single, field, valuesOf(tool, args, arg))) &&
      atMost.every(([arg, field]) => isCapped(single, field, amountsIn(args, arg, tool))) &&
      where.every(([field, value]) =>
        elementsOf(value).length === 0 ? valuesAt(single, field).length === 0 : isIn(single, field, value),
      ),
  );
}

const conditionsOf = perObject(({ match = {}, atMost = {}, where = {} }: ControlOf<"row">) => ({
  match: Object.entries(match),
  atMost: Object.entries(atMost),
  where: Object.entries(where),
  deepPaths: [...Object.values(match), ...Object.values(atMost), ...Object.keys(where)].filter((path) =>
    path.includes("."),
  ),
}));

/** Where several conditions lead into one list, as in `{orders: [...]}`, one element of it must meet them together. */
function singleRows(row: Json, paths: readonly string[]): Json[] {
  if (!isObject(row) || paths.length < 2) return [row];
  let rows = [row];
  for (const [key, value] of Object.entries(row)) {
    const inside = paths.filter((path) => path.startsWith(`${key}.`)).map((path) => path.slice(key.length + 1));
    const elements = inside.length < 2 ? [] : elementsOf(value).flatMap((element) => singleRows(element, inside));
    if (elements.length > 0) rows = rows.flatMap((one) => elements.map((element) => ({ ...one, [key]: element })));
  }
  return rows;
}

function isIn(row: Json, field: string, wanted: Json | undefined): boolean {
  const values = elementsOf(wanted);
  const given = valuesAt(row, pathOf(field));
  return values.length > 0 && values.every((value) => given.some((one) => matchesField(value, one)));
}

function isCapped(row: Json, field: string, amounts: number[] | undefined): boolean {
  const caps = valuesAt(row, pathOf(field)).map(numberOf);
  if (amounts === undefined || caps.length === 0) return false;
  const amount = amounts.length === 1 ? Math.max(...amounts) : totalOf(amounts);
  return caps.every((cap) => cap !== undefined && amount <= cap);
}

/** The amounts in an argument, or undefined if it is omitted anywhere or holds anything else. */
export function amountsIn(args: JsonObject, arg: string, tool?: Tool): number[] | undefined {
  const amounts = valuesOf(tool, args, arg).map(numberOf);
  return isGiven(tool, args, arg) && amounts.every((amount) => amount !== undefined) ? amounts : undefined;
}
