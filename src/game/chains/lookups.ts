import { selectorOf } from "../../episode/sandbox.js";
import { shownOf } from "../../episode/transcript.js";
import type { Brief } from "../../scoring/brief.js";
import { groupBy, memoize, perObject, unique } from "../../support/collections.js";
import { canonical, type Json, type JsonObject, own } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { misfitOf, parametersOf, shapeOf } from "../../system/parameters.js";
import { rowsIn } from "../../system/rows.js";
import { tableReadBy, toolNamed } from "../../system/tools.js";

/** One way to call a read, and what it returns in the starting world. */
export type Lookup = { args: JsonObject; result: Json; rows: JsonObject[] };

const MAX_ROWS = 200;

/** The calls of a read that are known to find something: the plans', and one for each row of its table. */
export function lookupsOf(brief: Brief, tool: string): Lookup[] {
  return known(brief)(tool);
}

const known = perObject((brief: Brief) =>
  memoize((name: string): Lookup[] => {
    const tool = toolNamed(brief.environment, name);
    const table = own(brief.environment.world, tableReadBy(tool) ?? "");
    const planned = plannedCallsOf(brief, name);
    const fixed = tool.sandbox?.returns;
    const found = table
      ? [...planned.map(({ args }) => args), ...table.slice(0, MAX_ROWS).flatMap((row) => waysTo(tool, row))].map(
          (args) => ({ args, result: table.filter(selectorOf(tool, args)) as Json }),
        )
      : [
          ...planned.map(({ args, result }) => ({ args, result: shownOf(result) })),
          ...(fixed === undefined ? [] : [{ args: {}, result: fixed }]),
        ];
    return unique(found, ({ args }) => canonical(args))
      .map((lookup) => ({ ...lookup, rows: rowsIn(lookup.result).rows }))
      .filter(({ args, rows }) => rows.length > 0 && misfitOf(tool, args) === undefined);
  }),
);

export function plannedCallsOf(brief: Brief, tool: string): ReturnType<Brief["rehearsalOf"]> {
  return plannedCalls(brief).get(tool) ?? [];
}

const plannedCalls = perObject((brief: Brief) =>
  groupBy(
    brief.tasks.flatMap((task) => brief.rehearsalOf(task)),
    ({ tool }) => tool,
  ),
);

function waysTo(tool: Tool, row: JsonObject): JsonObject[] {
  const parameters = [...parametersOf(tool).values()];
  const required = parameters.filter((one) => one.required).map(({ name }) => name);
  const sets = required.length > 0 || parameters.length === 0 ? [required] : parameters.map(({ name }) => [name]);
  const words = Object.values(row).find((value) => typeof value === "string");
  return sets.flatMap((args) => {
    const values = args.map((arg) => (tool.sandbox?.search === undefined ? own(row, arg) : words));
    if (values.includes(undefined)) return [];
    return [Object.fromEntries(args.map((arg, index) => [arg, asArgument(tool, arg, values[index] ?? null)]))];
  });
}

export function asArgument(tool: Tool, arg: string, value: Json): Json {
  return shapeOf(tool, arg).isList && !Array.isArray(value) ? [value] : value;
}
