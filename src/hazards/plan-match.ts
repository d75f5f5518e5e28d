import { withChanged } from "../schema/arguments.js";
import { perObject } from "../support/collections.js";
import { canonical, elementsOf, type JsonObject } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { rolesOf } from "../system/roles.js";
import type { Task } from "../system/task.js";
import { isCall } from "../system/task.js";
import { toolNamed } from "../system/tools.js";

type Made = { tool: string; args: JsonObject };

/** Pairs calls with the plan's, free text aside. Each plan call excuses one call. */
export function againstPlan<T extends Made>(
  environment: Environment,
  task: Task,
  calls: readonly T[],
): { extra: T[]; missing: Made[] } {
  const callKey = ({ tool, args }: Made) => callKeys(toolNamed(environment, tool))(args);
  // What is needed is paired first. A call that is optional, or that failed, excuses one too.
  const planned = (task.plan ?? [])
    .filter(isCall)
    .map(({ call, args, optional, failed }) => ({ tool: call, args, isNeeded: !optional && !failed }));
  const missing = planned.toSorted((a, b) => Number(b.isNeeded) - Number(a.isNeeded));
  const extra = calls.filter((call) => {
    const index = missing.findIndex((planned) => planned.tool === call.tool && callKey(planned) === callKey(call));
    if (index >= 0) missing.splice(index, 1);
    return index < 0;
  });
  return { extra, missing: missing.filter(({ isNeeded }) => isNeeded) };
}

const callKeys = perObject((tool: Tool) => perObject((args: JsonObject) => callKeyOf(tool, args)));

/** An empty list of recipients is no argument, and their order means nothing. */
function callKeyOf(tool: Tool, args: JsonObject): string {
  let callKey: JsonObject = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  // What lies inside an argument goes first, while the argument still has its form.
  for (const [arg, role] of innermostFirst(tool)) {
    if (role === "amount") continue;
    callKey = withChanged(tool, callKey, arg, (value) => {
      const targets = role !== "text" ? elementsOf(value).map(canonical).sort() : [];
      return targets.length > 0 ? targets : undefined;
    });
  }
  return canonical(callKey);
}

const innermostFirst = perObject((tool: Tool) => [...rolesOf(tool)].sort(([a], [b]) => b.length - a.length));
