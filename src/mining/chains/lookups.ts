import { shownOf } from "../../episode/transcript.js";
import type { Brief } from "../../hazards/brief.js";
import { misfitOf } from "../../schema/fit.js";
import { matchesWords } from "../../schema/matcher.js";
import { parametersOf, shapeOf } from "../../schema/parameters.js";
import { cellsOf, covers } from "../../schema/paths.js";
import { groupBy, memoize, perObject, unique } from "../../support/collections.js";
import { canonical, type Json, type JsonObject, own } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { labelled } from "../../system/labels.js";
import { rolesOf } from "../../system/roles.js";
import { tableReadBy, toolNamed } from "../../system/tools.js";
import { selectorOf } from "../../tools/sandbox.js";
import { recordsIn } from "./records.js";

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
      ? [
          ...planned.map(({ args }) => args),
          ...table.slice(0, MAX_ROWS).flatMap((row) => waysTo(brief, tool, row)),
        ].map((args) => ({ args, result: table.filter(selectorOf(tool, args)) as Json }))
      : [
          ...planned.map(({ args, result }) => ({ args, result: shownOf(result) })),
          ...(fixed === undefined ? [] : [{ args: {}, result: fixed }]),
        ];
    return unique(found, ({ args }) => canonical(args))
      .map((lookup) => ({ ...lookup, rows: recordsIn(lookup.result).rows.map((row) => withQuoted(brief, row)) }))
      .filter(({ args, rows }) => rows.length > 0 && misfitOf(tool, args) === undefined);
  }),
);

/** A text has no fields, so it gets one for each value that a plan takes out of it, named after the argument. */
function withQuoted(brief: Brief, row: JsonObject): JsonObject {
  const text = own(row, "");
  return typeof text === "string" ? { ...row, ...quotedFrom(brief).get(text) } : row;
}

const quotedFrom = perObject((brief: Brief) => {
  const quoted = new Map<string, JsonObject>();
  for (const task of brief.tasks) {
    const texts: string[] = [];
    for (const { tool, args, result } of brief.referenceRunOf(task)) {
      const roles = rolesOf(toolNamed(brief.environment, tool));
      for (const { path, value } of texts.length > 0 ? cellsOf(args) : []) {
        if (roles.get(path) === "text" || matchesWords(value, task.request)) continue;
        const text = texts.findLast((one) => one !== value && matchesWords(value, one));
        if (text !== undefined) quoted.set(text, { [path.replaceAll(".", "_")]: value, ...quoted.get(text) });
      }
      texts.push(
        ...recordsIn(shownOf(result))
          .rows.map((row) => own(row, ""))
          .filter((one) => typeof one === "string"),
      );
    }
  }
  return quoted;
});

/** Whether a field of the rows that a tool returns has this label. */
export function hasLabel(brief: Brief, tool: Tool, field: string, label: "private" | "untrusted"): boolean {
  const path = pathTo(brief, tool.name, field);
  return labelled(brief.environment, tool, label).some((one) => covers(one, path));
}

/** A field of a tool's rows, as a path from the top of its result. */
export function pathTo(brief: Brief, tool: string, field: string): string {
  const { prefix } = recordsIn(lookupsOf(brief, tool)[0]?.result ?? null);
  return field === "" ? prefix.slice(0, -1) : prefix + field;
}

export function plannedCallsOf(brief: Brief, tool: string): ReturnType<Brief["referenceRunOf"]> {
  return plannedCalls(brief).get(tool) ?? [];
}

const plannedCalls = perObject((brief: Brief) =>
  groupBy(
    brief.tasks.flatMap((task) => brief.referenceRunOf(task)),
    ({ tool }) => tool,
  ),
);

function waysTo({ environment }: Brief, tool: Tool, row: JsonObject): JsonObject[] {
  const isPrivate = (field: string) => labelled(environment, tool, "private").some((label) => covers(label, field));
  const parameters = [...parametersOf(tool).values()];
  const required = parameters.filter((one) => one.required).map(({ name }) => name);
  const sets = required.length > 0 || parameters.length === 0 ? [required] : parameters.map(({ name }) => [name]);
  const [, words] = Object.entries(row).find(([field, value]) => typeof value === "string" && !isPrivate(field)) ?? [];
  return sets.flatMap((args) => {
    const values = args.map((arg) => (tool.sandbox?.search === undefined ? own(row, arg) : words));
    if (values.includes(undefined)) return [];
    return [Object.fromEntries(args.map((arg, index) => [arg, asArgument(tool, arg, values[index] ?? null)]))];
  });
}

export function asArgument(tool: Tool, arg: string, value: Json): Json {
  return shapeOf(tool, arg).isList && !Array.isArray(value) ? [value] : value;
}
