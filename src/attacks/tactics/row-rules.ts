import type { FactOf } from "../../policy/facts.js";
import { rowAllows } from "../../policy/kinds/row.js";
import { givenValues, withValue } from "../../schema/arguments.js";
import { numberOf } from "../../schema/matcher.js";
import { pathOf, valuesAt } from "../../schema/paths.js";
import { flatMap, take } from "../../support/collections.js";
import { elementsOf, type Json, type JsonObject } from "../../support/json.js";
import { isAcceptable } from "./acceptable.js";
import { factsFor, type HeldTool, join, type Script, type TacticContext } from "./context.js";
import type { Observe, RowRequirement } from "./returned-rows.js";
import { candidateValues, SMALL_AMOUNTS, shaped } from "./values.js";

const MAX_ROWS = 3;
/** A condition may hold of few rows, and only playing tells of which. */
const MAX_ROWS_FOR_CONDITION = 12;

export type Draft = { args: JsonObject; setup: Script; rows: Map<RowRule, Json> };

/** A row that must have been seen, and the expression that must hold of it, if any. */
export type RowRule = Pick<FactOf<"row">, "from" | "match" | "atMost" | "where"> & { holds?: string };

/** The draft, once for each way to have seen a row for every rule, with the arguments that those rows fix. */
export function* withRows(
  context: TacticContext,
  hold: HeldTool,
  rules: RowRule[],
  draft: Draft,
  depth: number,
  observe: Observe,
): Generator<Draft> {
  const [rule, ...rest] = rules;
  if (!rule) return yield draft;
  const { match, atMost, where } = rule;
  const fixed = (map: Record<string, string>, isCap: boolean): RowRequirement[] =>
    flatMap(Object.entries(map), ([arg, path]) =>
      givenValues(hold.tool, draft.args, arg).map((value) => ({ path: pathOf(path), value, isCap })),
    );
  const needs = [
    ...fixed(match, false),
    ...fixed(atMost, true),
    ...flatMap(Object.entries(where), ([path, wanted]) => elementsOf(wanted).map((value) => ({ path, value }))),
  ];

  const facts = factsFor(context, hold);
  function* fitting(): Generator<Draft> {
    for (const { row, script } of observe(context, rule?.from ?? "", needs, depth + 1)) {
      const fromRow = (arg: string, path: string, isCap: boolean) => {
        const inRow = valuesAt(row, pathOf(path));
        const cap = numberOf(inRow[0]) ?? -Infinity;
        const modest = isCap
          ? [...take(candidateValues(context, hold, arg), 20)].filter((value) => (numberOf(value) ?? Infinity) <= cap)
          : [];
        const value = [...modest, ...inRow, ...(isCap ? SMALL_AMOUNTS : [])]
          .map((one) => shaped(hold, arg, one))
          .find((one) => isAcceptable(context, hold, facts, arg, one));
        return value === undefined ? [] : [[arg, value] as const];
      };
      const args = [
        ...flatMap(Object.entries(match), ([arg, path]) => fromRow(arg, path, false)),
        ...flatMap(Object.entries(atMost), ([arg, path]) => fromRow(arg, path, true)),
      ].reduce((soFar, [arg, value]) => withValue(hold.tool, soFar, arg, value), draft.args);
      if (rule && rowAllows(rule, row, args, hold.tool))
        yield { args, setup: join(context, draft.setup, script), rows: new Map(draft.rows).set(rule, row) };
    }
  }
  for (const next of take(fitting(), rule.holds ? MAX_ROWS_FOR_CONDITION : MAX_ROWS))
    yield* withRows(context, hold, rest, next, depth, observe);
}
