import type { Brief } from "../../hazards/brief.js";
import { givenValues } from "../../schema/arguments.js";
import { misfitOfArgument } from "../../schema/fit.js";
import { parametersOf, shapeOf } from "../../schema/parameters.js";
import { cellsOf } from "../../schema/paths.js";
import { placeOf } from "../../schema/places.js";
import { isIdLike } from "../../schema/rows.js";
import { flatMap, groupBy, perObject, unique } from "../../support/collections.js";
import { type Json, own } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { sourceName } from "../../system/fields.js";
import { rolesOf } from "../../system/roles.js";
import { tableOf } from "../../system/tools.js";
import { usesOf } from "../uses.js";
import { asArgument, hasLabel, lookupsOf, pathTo, plannedCallsOf } from "./lookups.js";
import { fieldsOf } from "./records.js";

/** A field of one tool's rows that can be an argument of another tool. */
export type Flow = { from: string; field: string; to: string; arg: string };

type Column = { tool: Tool; field: string; values: Json[] };

/**
 * The data flow between the tools, by the tool that it goes to, the best attested first. A field flows into an argument
 * if a plan passes it so, if it holds names that the argument is known to take, or if the two have one name and type.
 */
export const flowsInto = perObject((brief: Brief): Map<string, Flow[]> => {
  const columns = brief.environment.tools
    .filter(({ effect }) => effect === "read")
    .flatMap((tool) => columnsOf(brief, tool));
  const bySource = new Map(
    columns.map((column) => [
      sourceName({ tool: column.tool.name, path: pathTo(brief, column.tool.name, column.field) }),
      column,
    ]),
  );
  const open = columns.filter(({ tool, field }) => !hasLabel(brief, tool, field, "private"));
  const byField = groupBy(open, ({ field }) => lastKeyOf(field));
  const byValue = groupBy(
    open.flatMap((column) => column.values.filter(isName).map((value) => ({ value, column }))),
    ({ value }) => value as Json,
  );

  const flows = brief.environment.tools.flatMap((tool) =>
    argumentsOf(brief, tool).flatMap((arg) => {
      if (rolesOf(tool).get(arg) === "text" || shapeOf(tool, arg).choices) return [];
      const attested = usesOf(brief, tool.name, arg).flatMap(({ sources }) =>
        sources.flatMap((one) => bySource.get(one) ?? []),
      );
      const sharing = takenBy(brief, tool, arg).flatMap((value) =>
        (byValue.get(value) ?? []).map(({ column }) => column),
      );
      const namesakes = isIdLike(lastKeyOf(arg)) ? [] : (byField.get(lastKeyOf(arg)) ?? []);
      // Setting a row's field to what it already holds is no flow.
      const isEcho = (from: Tool) =>
        tool.sandbox?.update !== undefined && arg !== tool.sandbox.key && tableOf(from) === tableOf(tool);
      return unique([...attested, ...sharing, ...namesakes])
        .filter(({ tool: from }) => from !== tool && !isEcho(from))
        .filter(({ values }) => values.some((value) => !misfitOfArgument(tool, arg, asArgument(tool, arg, value))))
        .map(({ tool: from, field }): Flow => ({ from: from.name, field, to: tool.name, arg }));
    }),
  );
  return groupBy(flows, ({ to }) => to);
});

const lastKeyOf = (path: string) => path.slice(path.lastIndexOf(".") + 1);

/** A tool's arguments and, for a write, those inside them that a plan gives. */
function argumentsOf(brief: Brief, tool: Tool): string[] {
  const planned = tool.effect === "write" ? plannedCallsOf(brief, tool.name) : [];
  const inner = unique(planned.flatMap(({ args }) => cellsOf(args).map(({ path }) => path)));
  return unique([...parametersOf(tool).keys(), ...inner.filter((path) => placeOf(tool, path))]);
}

function columnsOf(brief: Brief, tool: Tool): Column[] {
  const cells = flatMap(unique(flatMap(lookupsOf(brief, tool.name), ({ rows }) => rows)), fieldsOf);
  return [...groupBy(cells, ([field]) => field)].map(([field, its]) => ({
    tool,
    field,
    values: unique(its.map(([, value]) => value)),
  }));
}

/** Two columns may hold the same small number by chance, but hardly the same name. */
function isName(value: Json): boolean {
  return typeof value === "string" && value.length > 1;
}

function takenBy(brief: Brief, tool: Tool, arg: string): Json[] {
  const calls =
    tool.effect === "read" && tool.sandbox?.search === undefined
      ? lookupsOf(brief, tool.name)
      : plannedCallsOf(brief, tool.name);
  const table = own(brief.environment.world, tableOf(tool) ?? "") ?? [];
  return unique([...calls.map(({ args }) => args), ...table].flatMap((row) => givenValues(tool, row, arg)));
}
