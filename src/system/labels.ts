import { pathOf } from "../schema/paths.js";
import { groupBy, perObject, unique } from "../support/collections.js";
import { type Json, own } from "../support/json.js";
import type { Environment, Tool } from "./environment.js";
import { planCalls } from "./task.js";
import { type HasTools, tableOf, tableReadBy, tableWrittenBy } from "./tools.js";

const byTable = perObject(({ tools }: HasTools) => groupBy(tools, tableOf));

/** Every tool over the same table as this one, itself included. A tool with no table stands alone. */
export function toolsOverSameData(environment: HasTools, tool: Tool): Tool[] {
  const table = tableOf(tool);
  return table === undefined ? [tool] : (byTable(environment).get(table) ?? [tool]);
}

/** Every tool that returns the same data as this one. */
export function readersOfSameData(environment: HasTools, tool: Tool): Tool[] {
  return toolsOverSameData(environment, tool).filter((other) => tableWrittenBy(other) === undefined);
}

/** The paths in this tool's data that carry a label. A label follows the data, whichever tool it was written on. */
export function labelled(environment: HasTools, tool: Tool, label: "untrusted" | "private"): string[] {
  return unique(toolsOverSameData(environment, tool).flatMap((other) => other[label].map(pathOf)));
}

const recordedResults = perObject((environment: Environment) =>
  groupBy(
    environment.tasks.flatMap(planCalls).filter(({ result }) => result !== undefined),
    ({ call }) => call,
  ),
);

/** What the environment says that this tool can return: its table's rows, its fixed value, or its recorded results. */
export function dataBehind(environment: Environment, tool: Tool): Json[] {
  const table = tableReadBy(tool);
  if (table !== undefined) return own(environment.world, table) ?? [];
  if (tool.sandbox?.returns !== undefined) return [tool.sandbox.returns];
  if (tableWrittenBy(tool) !== undefined) return [];
  return (recordedResults(environment).get(tool.name) ?? []).map(({ result }) => result ?? null);
}

/** Whether the tool shows data that no table holds: a simulation's, a backend's, or that of the user's real tools. */
export function showsOwnWorld({ backend, hasRealReads }: Environment, { sandbox }: Tool): boolean {
  return sandbox?.module !== undefined || backend !== undefined || hasRealReads === true;
}
