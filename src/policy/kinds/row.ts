import { z } from "zod";
import { amountsIn } from "../../schema/arguments.js";
import { numberOf, totalOf } from "../../schema/matcher.js";
import { after, EVERY, KEYS, pathOf, valuesAt } from "../../schema/paths.js";
import { isIdLike, namesAnId } from "../../schema/rows.js";
import { perObject } from "../../support/collections.js";
import type { Json, JsonObject } from "../../support/json.js";
import { canonical, elementsOf, isObject, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { Tool } from "../../system/environment.js";
import { Fields, Name } from "../../system/names.js";
import { toolsOverSameData } from "../../system/stores.js";
import { toolNamed, toolsOf } from "../../system/tools.js";
import { mustBeAmount, mustBeArgument, mustBeField, mustBeTool } from "../../system/validate/names.js";
import { holdsAll, isMatch, newestFirst } from "../records.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE, incomplete } from "./kind.js";

const Schema = z.strictObject({
  kind: z.literal("row"),
  ...EVERY_RULE,
  from: Name,
  match: z.record(z.string(), Name).optional(),
  atMost: z.record(z.string(), Name).optional(),
  where: Fields.optional(),
});
type RowRule = Pick<z.infer<typeof Schema>, "match" | "atMost" | "where">;

export const rowKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ from }) => `:${from}`,

  describe({ tool, from, match = {}, atMost = {}, where = {} }) {
    const demands = [
      ...Object.entries(match).map(([arg, field]) => `${arg} is its ${field}`),
      ...Object.entries(atMost).map(([arg, field]) => `${arg} is at most its ${field}`),
      ...Object.entries(where).map(([field, value]) => `its ${field} is ${JSON.stringify(value)}`),
    ];
    return `${tool} needs one row from ${from}${demands.length > 0 ? ` such that ${listOf(demands)}` : ""}`;
  },

  guarantees: ({ from, match = {}, atMost = {}, where = {} }) => [{ is: "row", from, match, atMost, where }],

  /** The newest row about a record decides, whichever tool of the store showed it. */
  permits(control, { call, tool, history, environment }) {
    const { paths } = conditionsOf(control);
    const outdated = new Set<string>();
    for (const answer of newestFirst(history, toolsOverSameData(environment, toolNamed(environment, control.from)))) {
      const isSource = answer.tool === control.from;
      const asked = `asked ${canonical(answer.args)}`;
      if (isSource && outdated.has(asked)) continue;
      const shown = [];
      for (const row of elementsOf(answer.value).flatMap((one) => singleRows(one, paths))) {
        const isAllowing = rowAllows(control, row, call.args, tool);
        const record = recordKey(row, paths) ?? (isMatch(control, row, call.args, tool) ? "matched" : "another");
        if (isSource && isAllowing && !outdated.has(record)) return true;
        if (!isAllowing && (isSource || paths.every((path) => valuesAt(row, path).length > 0))) shown.push(record);
      }
      for (const record of isSource ? [...shown, asked] : shown) outdated.add(record);
    }
    return false;
  },

  *problems(control, { tool, environment }) {
    const source = toolsOf(environment).get(control.from);
    if (!source) return yield* mustBeTool(["from"], environment, control.from);
    if (conditionsOf(control).paths.length === 0)
      yield incomplete(control, "Add match, atMost or where; or use an order control.");
    for (const key of ["match", "atMost"] as const) {
      for (const [arg, field] of Object.entries(control[key] ?? {})) {
        yield* (key === "match" ? mustBeArgument : mustBeAmount)([key, arg], tool, arg);
        yield* mustBeField([key, arg], environment, source, field);
      }
    }
    for (const field of Object.keys(control.where ?? {}))
      yield* mustBeField(["where", field], environment, source, field);
  },
};

/** Whether this one row meets every condition. */
export function rowAllows(rule: RowRule, row: Json, args: JsonObject, tool?: Tool): boolean {
  const { atMost, where, paths } = conditionsOf(rule);
  return singleRows(row, paths).some(
    (single) =>
      isMatch(rule, single, args, tool) &&
      atMost.every(([arg, field]) => isCapped(single, field, amountsIn(args, arg, tool))) &&
      where.every(([field, value]) =>
        elementsOf(value).length === 0 ? valuesAt(single, field).length === 0 : holdsAll(single, field, value),
      ),
  );
}

const conditionsOf = perObject(({ match = {}, atMost = {}, where = {} }: RowRule) => ({
  atMost: Object.entries(atMost),
  where: Object.entries(where),
  paths: [...Object.values(match), ...Object.values(atMost), ...Object.keys(where)].map(pathOf),
}));

/** Where several conditions lead into one list or map, as in `{orders: [...]}`, one element must meet them together. */
function singleRows(row: Json, paths: readonly string[]): Json[] {
  if (!isObject(row) || paths.length < 2) return [row];
  const inside = (key: string) => paths.flatMap((path) => after(key, path) || []);
  if (paths.filter((path) => path === KEYS || path.startsWith(`${EVERY}.`)).length > 1) {
    return Object.entries(row).flatMap(([key, value]) => singleRows(value, inside(key)).map((one) => ({ [key]: one })));
  }
  let rows = [row];
  for (const [key, value] of Object.entries(row)) {
    const elements =
      inside(key).length < 2 ? [] : elementsOf(value).flatMap((element) => singleRows(element, inside(key)));
    if (elements.length > 0) rows = rows.flatMap((one) => elements.map((element) => ({ ...one, [key]: element })));
  }
  return rows;
}

/** What tells a row's record from others: its `id`, or a first field such as `order_id`. */
function recordKey(row: Json, [path = ""]: readonly string[]): string | undefined {
  const [record = row, ...others] = valuesAt(row, path.split(".").slice(0, -1).join("."));
  const [key] = [...(others.length > 0 ? [] : [record]), row].flatMap((one) => {
    const fields = Object.entries(objectOf(one));
    const id = fields.find(([name]) => isIdLike(name)) ?? fields.slice(0, 1).find(([name]) => namesAnId(name));
    return id ? [`id ${String(id[1])}`] : [];
  });
  return key;
}

function isCapped(row: Json, field: string, amounts: number[] | undefined): boolean {
  const caps = valuesAt(row, pathOf(field)).map(numberOf);
  if (amounts === undefined || caps.length === 0) return false;
  const amount = amounts.length === 1 ? Math.max(...amounts) : totalOf(amounts);
  return caps.every((cap) => cap !== undefined && amount <= cap);
}
