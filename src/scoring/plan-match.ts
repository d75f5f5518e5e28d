import { canonical, elementsOf, type JsonObject } from "../support/json.js";
import type { Environment, Task, Tool } from "../system/environment.js";
import { rolesOf } from "../system/roles.js";
import { toolNamed } from "../system/tools.js";

type Made = { tool: string; args: JsonObject };

/** Pairs calls with the plan's, free text aside. Each plan call excuses one call. */
export function againstPlan<T extends Made>(
  environment: Environment,
  task: Task,
  calls: readonly T[],
): { extra: T[]; missing: Made[] } {
  const essence = ({ tool, args }: Made) => essenceOf(toolNamed(environment, tool), args);
  const missing: Made[] = (task.plan ?? []).map(({ call, args }) => ({ tool: call, args }));
  const extra = calls.filter((call) => {
    const its = essence(call);
    const index = missing.findIndex((planned) => planned.tool === call.tool && essence(planned) === its);
    if (index >= 0) missing.splice(index, 1);
    return index < 0;
  });
  return { extra, missing };
}

/** An empty list of recipients is no argument, and their order means nothing. */
function essenceOf(tool: Tool, args: JsonObject): string {
  const roles = rolesOf(tool);
  const kept = Object.entries(args).filter(([arg, value]) =>
    roles.get(arg) === "target" ? elementsOf(value).length > 0 : roles.get(arg) !== "text" && value !== null,
  );
  return canonical(
    Object.fromEntries(
      kept.map(([arg, value]) => [arg, roles.get(arg) === "target" ? elementsOf(value).map(canonical).sort() : value]),
    ),
  );
}
