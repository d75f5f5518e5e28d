import type { Cell } from "../schema/paths.js";
import { pathOf } from "../schema/paths.js";
import type { ResultShape } from "../schema/result-shape.js";
import { cellsBy, fitsShape, isUnknownShape, shapeOfResults } from "../schema/result-shape.js";
import { parametersOf } from "../schema/schema.js";
import { groupBy, perObject, perObjects, unique } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { own } from "../support/json.js";
import type { Environment, Tool } from "./environment.js";
import { argsWithRole } from "./roles.js";
import { planCalls, type Task } from "./task.js";
import type { HasData, HasTools } from "./tools.js";
import { isSimulated, storesArgs, tableOf, tableReadBy, tableWrittenBy } from "./tools.js";

/** The data that a tool shares with others. A table is a store, and so are tables whose tools name one store. */
export function storeOf(environment: HasTools, tool: Tool): string | undefined {
  const table = tableOf(tool);
  return tool.store ?? (table === undefined ? undefined : (storesOfTables(environment).get(table) ?? table));
}

const storesOfTables = perObject(
  ({ tools }: HasTools) => new Map(tools.flatMap((tool) => (tool.store ? [[tableOf(tool), tool.store] as const] : []))),
);

const byStore = perObject((environment: HasTools) => groupBy(environment.tools, (tool) => storeOf(environment, tool)));

/** Every tool of the same store as this one, itself included. A tool with no store stands alone. */
export function toolsOverSameData(environment: HasTools, tool: Tool): Tool[] {
  const store = storeOf(environment, tool);
  return store === undefined ? [tool] : (byStore(environment).get(store) ?? [tool]);
}

/** Those of them that are there to return data. */
export function readersOfSameData(environment: HasTools, tool: Tool): Tool[] {
  return toolsOverSameData(environment, tool).filter((other) => tableWrittenBy(other) === undefined);
}

/** A call, and what the system says that it returns. */
export type RecordedCall = { call: string; args: JsonObject; result?: Json };

const recordedByTool = perObject(({ tasks = [] }: HasData) =>
  groupBy(
    tasks.flatMap(planCalls).filter(({ result }) => result !== undefined),
    ({ call }) => call,
  ),
);

/** The calls of this tool whose results a plan records, or its simulation gave when the plans were run. */
export function recordedCalls(environment: HasData, tool: Tool): RecordedCall[] {
  const { name } = tool;
  if (!isSimulated(tool)) return recordedByTool(environment).get(name) ?? [];
  const simulated = (environment.tasks ?? []).flatMap(({ id }) => environment.simulated?.get(id) ?? []);
  return [...(recordedByTool(environment).get(name) ?? []), ...simulated.filter(({ call }) => call === name)];
}

/** What the environment says that this tool can return: its table's rows, its fixed value, or its recorded results. */
export function dataBehind(environment: HasData, tool: Tool): Json[] {
  return knownData(environment)(tool);
}

const knownData = perObject((environment: HasData) =>
  perObject((tool: Tool): Json[] => {
    const table = tableReadBy(tool);
    if (table !== undefined) return own(environment.world ?? {}, table) ?? [];
    if (tool.sandbox?.returns !== undefined) return [tool.sandbox.returns];
    return recordedCalls(environment, tool).map(({ result }) => result ?? null);
  }),
);

/** The shape of all that the tool is known to return. One with no result of its own has that of its store. */
export function resultShapeOf(environment: HasData, tool: Tool): ResultShape {
  return shapes(environment)(tool);
}

const shapes = perObject((environment: HasData) =>
  perObject((tool: Tool): ResultShape => {
    const { tools, tasks, simulated, world = {} } = environment;
    const sameData = toolsOverSameData(environment, tool);
    const isOwnEnough =
      tool.effect === "read" && tableOf(tool) === undefined && dataBehind(environment, tool).length > 0;
    const recorded = recordedCalls(environment, tool).map(({ result }) => result ?? null);
    // The tools of a store mostly have one shape, and a trap's environment differs from the system's in one table.
    const owner = isOwnEnough || recorded.length > 0 ? tool : undefined;
    const tables = sameData.map((other) => own(world, tableReadBy(other) ?? ""));
    return sharedShapes([tools, tasks, simulated, sameData[0], owner, ...tables], () => {
      const samples = isOwnEnough
        ? dataBehind(environment, tool)
        : recorded.concat(
            writtenRows(environment, sameData),
            ...unique(sameData.map((other) => dataBehind(environment, other))),
          );
      const declared = sameData.flatMap((other) => [
        ...other.private,
        ...other.untrusted,
        ...(other.owns ?? []),
        other.owner ?? "",
      ]);
      return shapeOfResults(samples, declared.map(pathOf));
    });
  }),
);

const sharedShapes = perObjects<ResultShape>();

/** A column that only writes fill is in no starting row. */
function writtenRows({ tasks = [] }: HasData, tools: readonly Tool[]): JsonObject[] {
  return tools
    .filter(storesArgs)
    .flatMap((writer) => [
      Object.fromEntries([...parametersOf(writer).keys()].map((arg) => [arg, null])),
      ...(plannedByTool(tasks).get(writer.name) ?? []).map(({ args }) => args),
    ]);
}

const plannedByTool = perObject((tasks: readonly Task[]) => groupBy(tasks.flatMap(planCalls), ({ call }) => call));

/** The values in a result of this tool, each with a path that names no key of a map. */
export function cellsFrom(environment: HasData, tool: Tool, result: Json | undefined): Cell[] {
  return cellsBy(resultShapeOf(environment, tool), result);
}

/** The same, for all that the tool is known to return. */
export function knownCells(environment: HasData, tool: Tool): Cell[] {
  return cellsBehind(environment)(tool);
}

const cellsBehind = perObject((environment: HasData) =>
  perObject((tool: Tool) => cellsOfRows(resultShapeOf(environment, tool))(dataBehind(environment, tool))),
);

const cellsOfRows = perObject((shape: ResultShape) => perObject((rows: Json[]) => cellsBy(shape, rows)));

/** Whether some results of the tool are known, and none has this path. A claim about such a path proves nothing. */
export function fitsNoResult(environment: HasData, tool: Tool, path: string): boolean {
  const shape = resultShapeOf(environment, tool);
  return !isUnknownShape(shape) && !fitsShape(shape, path);
}

/** Whether the tool shows data that no table holds: a simulation's, a backend's, a customer's, or that of real tools. */
export function showsOwnWorld({ backend, hasRealReads }: Environment, tool: Tool): boolean {
  const isByCustomer = !tool.sandbox && hasOwner(tool);
  return isSimulated(tool) || backend !== undefined || hasRealReads === true || isByCustomer;
}

/** Whether the labels say whose records the tool is about. */
export function hasOwner(tool: Tool): boolean {
  return tool.owner !== undefined || argsWithRole(tool, "own").length > 0;
}

/** Whether users log in, and so are not trusted with each other's records. */
export const hasCustomers = perObject(
  ({ tools, tasks }: Environment) => tools.some(hasOwner) || tasks.some(({ session }) => session),
);
