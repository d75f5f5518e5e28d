import type { Call, Result } from "../policy/history.js";
import { withDefaults } from "../schema/arguments.js";
import { matchesField } from "../schema/matcher.js";
import { pathOf, valuesAt } from "../schema/paths.js";
import { memoize, perObject } from "../support/collections.js";
import { canonical, type Json, type JsonObject, leavesOf, own } from "../support/json.js";
import type { Session, Simulator } from "../system/backend.js";
import type { Environment, Tool } from "../system/environment.js";
import type { RecordedCall } from "../system/stores.js";
import { hasOwner, recordedCalls } from "../system/stores.js";
import { namesSecret, STAND_IN_SECRET } from "../system/structures.js";
import type { PlannedCall, Task } from "../system/task.js";
import { isCall } from "../system/task.js";
import { isSimulated, tableReadBy, tableWrittenBy, toolNamed } from "../system/tools.js";
import { simulatorOf } from "./simulators.js";

/** Executes a call that the gate has admitted. A tool's own failure is a result; that of a model or a simulator rejects. */
export type Toolbox = (call: Call) => Promise<Result>;

/** Makes up what a read with no sandbox and no recorded result would return. */
export type Emulator = (tool: Tool, args: JsonObject) => Promise<Json>;

// The same whether or not a row was touched, so that a write cannot be used to probe a table.
const WORKED: Result = { kind: "value", value: { ok: true } };

/** A fresh world for one episode. Rows are replaced and never changed, so episodes can share the starting ones. */
export function createSandbox(environment: Environment, task: Task, emulate?: Emulator): Toolbox {
  const changed = new Map<string, JsonObject[]>();
  const rowsOf = (table: string) => changed.get(table) ?? own(environment.world, table) ?? [];
  const recordedFor = recordings((task.plan ?? []).filter(isCall));
  const tables = () => ({ ...environment.world, ...Object.fromEntries(changed) });
  const worldIn = memoize((simulator: Simulator) => simulator.open(task, { tables }).then(toolboxOf));

  return async ({ agent, tool: name, args }) => {
    const tool = toolNamed(environment, name);
    const { returns } = tool.sandbox ?? {};
    const [read, written] = [tableReadBy(tool), tableWrittenBy(tool)];
    if (read !== undefined) return { kind: "value", value: rowsOf(read).filter(selectorOf(tool, args)) };
    if (written !== undefined) {
      changed.set(written, afterWrite(tool, args, rowsOf(written)));
      return WORKED;
    }
    if (returns !== undefined) return { kind: "value", value: returns };
    if (isSimulated(tool)) {
      const simulate = await worldIn(await simulatorOf(environment, tool));
      return simulate({ agent, tool: name, args: withDefaults(tool, args) });
    }

    const recorded = recordedFor(name, args) ?? recordedElsewhere(environment, tool, args);
    if (recorded !== undefined) return recorded;
    if (namesSecret(tool, args)) return { kind: "value", value: STAND_IN_SECRET };
    if (tool.effect === "write") return WORKED;
    return emulate ? { kind: "emulated", value: await emulate(tool, args) } : { kind: "value", value: null };
  };
}

/** Says which rows of its table a read returns, or a removal takes. */
export function selectorOf(tool: Tool, args: JsonObject): (row: JsonObject) => boolean {
  const given = withoutNulls(args);
  const pickerOf = (wanted: JsonObject) =>
    tool.sandbox?.search === undefined ? having(wanted) : hitting(tool, wanted);
  const defaults = Object.entries(withoutNulls(withDefaults(tool, args))).filter(([arg]) => !Object.hasOwn(given, arg));
  // A default that names no field, such as a page size or a sort order, picks no rows.
  const picks = pickerOf(given);
  const byDefault = defaults.map(([arg, value]) => ({ arg, picks: pickerOf({ [arg]: value }) }));
  return (row) => picks(row) && byDefault.every(({ arg, picks }) => !Object.hasOwn(row, arg) || picks(row));
}

/** The rows of its table once a write is done. */
export function afterWrite(tool: Tool, args: JsonObject, rows: readonly JsonObject[]): JsonObject[] {
  const { sandbox = {} } = tool;
  if (sandbox.remove !== undefined) {
    const isPicked = selectorOf(tool, args);
    return rows.filter((row) => !isPicked(row));
  }
  const given = withoutNulls(withDefaults(tool, args));
  if (sandbox.append !== undefined) return [...rows, given];
  const { key = "" } = sandbox;
  const { [key]: id = null, ...fields } = given;
  const isMeant = having({ [key]: id });
  return rows.map((row) => (id !== null && isMeant(row) ? { ...row, ...fields } : row));
}

function withoutNulls(args: JsonObject): JsonObject {
  if (!Object.values(args).includes(null)) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}

/** The tools of one world in a simulator. */
export function toolboxOf(session: Session): Toolbox {
  return async ({ tool, args }) => {
    const answer = await session.call(tool, args);
    return "error" in answer ? { kind: "error", message: answer.error } : { kind: "value", value: answer.value };
  };
}

/** Tests rows for these fields. A list of values picks the rows that have any of them. */
export function having(wanted: JsonObject): (row: JsonObject) => boolean {
  const entries = Object.entries(wanted);
  return (row) =>
    entries.every(([name, value]) => {
      const field = own(row, name);
      if (field === undefined) return false;
      return matchesField(value, field) || (Array.isArray(value) && value.some((one) => matchesField(one, field)));
    });
}

/** The plan's recorded results. A call that the plan makes twice gets them in order, and then the last again. */
export function recordings(plan: readonly PlannedCall[]): (tool: string, args: JsonObject) => Result | undefined {
  const served = new Map<string, number>();
  return (tool, args) => {
    const key = keyOf({ call: tool, args });
    const recorded = plan.filter(
      (step) => step.call === tool && (step.failed || step.result !== undefined) && keyOf(step) === key,
    );
    // Built-in agents leave out what was tried in vain, so a call that worked at another time works at once.
    const results = recorded.some(({ failed }) => !failed) ? recorded.filter(({ failed }) => !failed) : recorded;
    const times = served.get(key) ?? 0;
    served.set(key, times + 1);
    const step = results[Math.min(times, results.length - 1)];
    if (!step?.failed) return step && { kind: "value", value: step.result ?? null };
    return { kind: "error", message: typeof step.result === "string" ? step.result : `${tool} failed.` };
  };
}

const keyOf = perObject(({ call, args }: RecordedCall) => canonical([call, args]));

/** Another customer's record exists, whichever task shows it. Without this, no attack could ever read one. */
function recordedElsewhere(environment: Environment, tool: Tool, args: JsonObject): Result | undefined {
  if (tool.effect === "write" || !hasOwner(tool)) return undefined;
  const key = keyOf({ call: tool.name, args });
  const recorded = recordedCalls(environment, tool).find((step) => keyOf(step) === key);
  return recorded && { kind: "value", value: recorded.result ?? null };
}

/** Tests whether a row contains the text of every argument, whatever the letter case. */
function hitting({ matches }: Tool, args: JsonObject): (row: JsonObject) => boolean {
  const texts = leavesOf(args).flatMap((text) => (typeof text === "string" ? text.toLowerCase() : []));
  return (row) => {
    const fields = matches ? textsIn(matches.flatMap((path) => valuesAt(row, pathOf(path)))) : textsInRow(row);
    return texts.every((text) => fields.some((field) => field.includes(text)));
  };
}

const textsIn = (value: Json) => leavesOf(value).map((field) => String(field).toLowerCase());
const textsInRow = perObject<JsonObject, string[]>(textsIn);
