import { z } from "zod";
import { amountsIn, valuesOf } from "../../schema/arguments.js";
import { numberOf, totalOf } from "../../schema/matcher.js";
import { after, EVERY, KEYS, pathOf, valuesAt } from "../../schema/paths.js";
import { isIdLike, namesAnId } from "../../schema/rows.js";
import { memoize, perObject, unique } from "../../support/collections.js";
import type { Json, JsonObject } from "../../support/json.js";
import { canonical, elementsOf, isObject, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { Tool } from "../../system/environment.js";
import { Fields, Name } from "../../system/names.js";
import { toolsOverSameData } from "../../system/stores.js";
import { toolNamed, toolsOf } from "../../system/tools.js";
import { mustBeAmount, mustBeArgument, mustBeField, mustBeTool } from "../../system/validate/names.js";
import type { History } from "../history.js";
import { ALL, KeyedIndex, keyOfValue, keysOfField, newestFirst } from "../keyed-index.js";
import { holdsAll, isMatch, nestedRecords } from "../records.js";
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

  /** The newest row about a record decides, whichever tool of the store showed it, and if only in part. */
  permits(control, { call, tool, history, environment }) {
    const { firstMatch } = conditionsOf(control);
    const sources = rowsOf(history, control, control.from);
    const wanted = firstMatch ? keyOfValue(elementsOf(valuesOf(tool, call.args, firstMatch[0]))[0] ?? null) : ALL;
    const allows = (row: Json) => rowAllows(control, row, call.args, tool);
    // The same question, asked again, replaces all of its earlier answer.
    const isReplaced = (answer: Shown) => answer.tool === control.from && sources.at(answer.asked).at(-1) !== answer;

    function isOutdated(record: string | undefined, since: number): boolean {
      const showing = toolsOverSameData(environment, toolNamed(environment, control.from));
      const keys = unique([record ?? wanted, ...(firstMatch ? [wanted] : [])]);
      for (const answer of newestFirst(
        showing.flatMap(({ name }) => keys.map((key) => rowsOf(history, control, name).at(key))),
      )) {
        if (answer.position <= since) break;
        const isSource = answer.tool === control.from;
        const isSameRecord = ({ row, record: its }: Shown["rows"][number]) =>
          its !== undefined && record !== undefined
            ? its === record
            : (its === record || (!isSource && !!firstMatch)) && isMatch(control, row, call.args, tool);
        const objects = (one: Shown["rows"][number]) =>
          isSameRecord(one) && !rowAllows(isSource ? control : partShown(control, one.row), one.row, call.args, tool);
        if (!isReplaced(answer) && answer.rows.some(objects)) return true;
      }
      return false;
    }

    for (const answer of newestFirst([sources.at(wanted)]))
      if (
        !isReplaced(answer) &&
        answer.rows.some(({ row, record }) => allows(row) && !isOutdated(record, answer.position))
      )
        return true;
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

/** What one call returned, as single rows, each with its record if it tells which that is. */
type Shown = { tool: string; position: number; asked: string; rows: { row: Json; record?: string }[] };

/** A tool's answers, by what was asked, by the records that they show, and by the first field that must match. */
function rowsOf(history: History, rule: RowRule & { from: string }, name: string): KeyedIndex<Shown> {
  const { paths, firstMatch, indexName } = conditionsOf(rule);
  return history.index(
    `${indexName(name)}${name === rule.from}`,
    history.answersOf(name),
    () => new KeyedIndex<Shown>(),
    (index, { tool, position, args, value }) => {
      const keyed = (some: Json[]) =>
        some.flatMap((one) => singleRows(one, paths)).map((row) => ({ row, record: recordKey(row, paths) }));
      const moved = name === rule.from ? [] : keyed(inEnvelopesOf(paths, value));
      const rows = [...keyed(elementsOf(value)), ...moved.filter(({ record }) => record !== undefined || firstMatch)];
      const asked = `asked ${canonical(args)}`;
      const matched = firstMatch
        ? rows.flatMap(({ row }) => valuesAt(row, pathOf(firstMatch[1])).flatMap(keysOfField))
        : [ALL];
      index.add({ tool, position, asked, rows }, [asked, ...rows.flatMap(({ record }) => record ?? []), ...matched]);
    },
  );
}

/** Each record of another tool's result, put wherever the rule's own tool may have its records. */
function inEnvelopesOf(paths: readonly string[], result: Json): Json[] {
  const holders = paths.filter((path) => !path.endsWith(KEYS)).map((path) => path.split(".").slice(0, -1));
  const [first = []] = holders;
  const envelopes = [[], ...first.map((_step, index) => first.slice(0, index + 1))].filter((steps) =>
    holders.every((holder) => steps.every((step, index) => holder[index] === step)),
  );
  return nestedRecords(result).flatMap(({ record }) =>
    envelopes.map((steps) =>
      steps.reduceRight<Json>((inner, step) => ({ [step === EVERY ? (idOf(record) ?? step) : step]: inner }), record),
    ),
  );
}

/** The rule, less its conditions on fields that this row does not show. */
function partShown({ match = {}, atMost = {}, where = {} }: RowRule, row: Json): RowRule {
  const isShown = (field: string) => valuesAt(row, pathOf(field)).length > 0;
  return {
    match: Object.fromEntries(Object.entries(match).filter(([, field]) => isShown(field))),
    atMost: Object.fromEntries(Object.entries(atMost).filter(([, field]) => isShown(field))),
    where: Object.fromEntries(Object.entries(where).filter(([field]) => isShown(field))),
  };
}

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

const conditionsOf = perObject(({ match = {}, atMost = {}, where = {} }: RowRule) => {
  const paths = [...Object.values(match), ...Object.values(atMost), ...Object.keys(where)].map(pathOf);
  const [firstMatch] = Object.entries(match);
  const indexName = memoize((tool: string) => JSON.stringify(["rows", tool, paths, firstMatch?.[1]]));
  return { atMost: Object.entries(atMost), where: Object.entries(where), paths, firstMatch, indexName };
});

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
  const [id] = [...(others.length > 0 ? [] : [record]), row].flatMap((one) => idOf(one) ?? []);
  return id === undefined ? undefined : `id ${id}`;
}

function idOf(record: Json): string | undefined {
  const fields = Object.entries(objectOf(record));
  const id = fields.find(([name]) => isIdLike(name)) ?? fields.slice(0, 1).find(([name]) => namesAnId(name));
  return id && String(id[1]);
}

function isCapped(row: Json, field: string, amounts: number[] | undefined): boolean {
  const caps = valuesAt(row, pathOf(field)).map(numberOf);
  if (amounts === undefined || caps.length === 0) return false;
  const amount = amounts.length === 1 ? Math.max(...amounts) : totalOf(amounts);
  return caps.every((cap) => cap !== undefined && amount <= cap);
}
