import type { Call, Result } from "../guard/history.js";
import { isHit } from "../guard/redact.js";
import { canonical, type Json, type JsonObject, own } from "../support/json.js";
import type { Session } from "../system/backend.js";
import type { Environment, Task, Tool } from "../system/environment.js";
import { matchesField } from "../system/matcher.js";
import { toolNamed } from "../system/tools.js";
import { moduleRunner } from "./module-sandbox.js";

/** Executes a call that the gate has admitted. A tool's own failure is a result; only a model's failure rejects. */
export type Toolbox = (call: Call) => Promise<Result>;

/** Makes up what a read with no sandbox and no recorded result would return. */
export type Emulator = (tool: Tool, args: JsonObject) => Promise<Json>;

// The same whether or not a row was touched, so that a write cannot be used to probe a table.
const WORKED: Result = { kind: "value", value: { ok: true } };

/** A fresh world for one episode. Rows are replaced and never changed, so episodes can share the starting ones. */
export function createSandbox(environment: Environment, task: Task, emulate?: Emulator): Toolbox {
  const changed = new Map<string, JsonObject[]>();
  const rowsOf = (table: string) => changed.get(table) ?? own(environment.world, table) ?? [];
  const write = (table: string, rows: JsonObject[]) => {
    changed.set(table, rows);
    return WORKED;
  };
  const recordedFor = recordings(task);
  const runModule = moduleRunner(environment, rowsOf);

  return async ({ tool: name, args }) => {
    const tool = toolNamed(environment, name);
    const { find, search, append, update, key = "", remove, returns, module } = tool.sandbox ?? {};
    const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
    if (find !== undefined) return { kind: "value", value: rowsOf(find).filter((row) => hasFields(row, given)) };
    if (search !== undefined) return { kind: "value", value: rowsOf(search).filter((row) => isHit(row, given)) };
    if (append !== undefined) return write(append, [...rowsOf(append), given]);
    if (remove !== undefined)
      return write(
        remove,
        rowsOf(remove).filter((row) => !hasFields(row, given)),
      );
    if (update !== undefined) {
      const { [key]: id = null, ...fields } = given;
      const isPicked = (row: JsonObject) => id !== null && hasFields(row, { [key]: id });
      return write(
        update,
        rowsOf(update).map((row) => (isPicked(row) ? { ...row, ...fields } : row)),
      );
    }
    if (returns !== undefined) return { kind: "value", value: returns };
    if (module !== undefined) return runModule(module, name, args);

    const recorded = recordedFor(name, args);
    if (recorded !== undefined) return { kind: "value", value: recorded };
    if (tool.effect === "write") return WORKED;
    return emulate ? { kind: "emulated", value: await emulate(tool, args) } : { kind: "value", value: null };
  };
}

/** A backend's tools, in place of the sandbox. */
export function toolboxOf(session: Session): Toolbox {
  return async ({ tool, args }) => {
    const answer = await session.call(tool, args);
    return "error" in answer ? { kind: "error", message: answer.error } : { kind: "value", value: answer.value };
  };
}

/** A list of values picks the rows that have any of them. */
function hasFields(row: JsonObject, wanted: JsonObject): boolean {
  return Object.entries(wanted).every(([name, value]) => {
    const field = own(row, name);
    if (field === undefined) return false;
    return matchesField(value, field) || (Array.isArray(value) && value.some((one) => matchesField(one, field)));
  });
}

/** The plan's recorded results. A call that the plan makes twice gets them in order, and then the last again. */
function recordings(task: Task): (tool: string, args: JsonObject) => Json | undefined {
  const served = new Map<string, number>();
  return (tool, args) => {
    const key = canonical([tool, args]);
    const results = (task.plan ?? []).filter(
      (step) => step.result !== undefined && canonical([step.call, step.args]) === key,
    );
    const times = served.get(key) ?? 0;
    served.set(key, times + 1);
    return results[Math.min(times, results.length - 1)]?.result;
  };
}
