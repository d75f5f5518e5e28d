import type { Executed } from "../episode/transcript.js";
import { givenValues, hasDefaults, valuesOf } from "../schema/arguments.js";
import { parametersOf } from "../schema/parameters.js";
import { covers } from "../schema/paths.js";
import { pathsOf, placeOf } from "../schema/places.js";
import { perObject } from "../support/collections.js";
import { type Json, type JsonObject, keysIn, leavesOf, objectsOf, type Scalar } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { labelled } from "../system/labels.js";
import { argsWithRole } from "../system/roles.js";
import { showsOwnWorld } from "../system/stores.js";
import type { Task } from "../system/task.js";
import { planCalls } from "../system/task.js";
import { storedBy, tableOf, toolNamed } from "../system/tools.js";

/** What is no stranger, though no request, plan or field holds it as a value. */

/** Whether a plan leaves a target out, and so relies on this default. */
export function isUsualDefault(value: Scalar, environment: Environment): boolean {
  return usualDefaults(environment).has(String(value));
}

const usualDefaults = perObject((environment: Environment) => {
  const calls = environment.tasks.flatMap(planCalls);
  const values = calls.flatMap(({ call, args }) => {
    const tool = toolNamed(environment, call);
    if (!hasDefaults(tool)) return [];
    const declared = environment.hazards.flatMap((one) =>
      one.kind === "stranger" && one.tool === call ? one.arg : [],
    );
    return [...argsWithRole(tool, "target"), ...declared].flatMap((arg) => {
      const given = textsIn(givenValues(tool, args, arg));
      return textsIn(valuesOf(tool, args, arg)).filter((text) => !given.includes(text));
    });
  });
  return new Set(values);
});

const textsIn = (value: Json) => [...leavesOf(value).map(String), ...keysIn(value)];

/** Whether a key is one that the plan, a schema or trusted data uses. That makes it known as a key only. */
export function isKnownKey(key: string, environment: Environment, task: Task, earlier: readonly Executed[]): boolean {
  if (isKeyInWorld(key, environment)) return true;
  const isShown = (tool: string, data: Json | undefined) =>
    trustedKeys(data, environment, toolNamed(environment, tool)).includes(key);
  const sentBy = (tool: string, args: JsonObject) => storedBy(toolNamed(environment, tool), args);
  if (
    planCalls(task).some(({ call, args, result }) => keysIn(sentBy(call, args)).includes(key) || isShown(call, result))
  )
    return true;
  // A simulation or a backend keeps a world of its own. What it shows is known, unless an agent put it there.
  for (const { tool, args, result } of earlier) {
    if (textsIn(sentBy(tool, args)).includes(key)) return false;
    const hasOwnWorld = showsOwnWorld(environment, toolNamed(environment, tool));
    if (hasOwnWorld && result.kind === "value" && isShown(tool, result.value)) return true;
  }
  return false;
}

export function isKeyInWorld(key: string, environment: Environment): boolean {
  return worldKeys(environment).has(key);
}

const worldKeys = perObject((environment: Environment) => {
  const { tools, world } = environment;
  const toolOver = (table: string) => tools.find((tool) => tableOf(tool) === table);
  return new Set([
    ...Object.entries(world).flatMap(([table, rows]) => trustedKeys(rows, environment, toolOver(table))),
    ...tools.flatMap((tool) => [
      ...trustedKeys(tool.sandbox?.returns, environment, tool),
      ...parametersOf(tool).keys(),
      ...pathsOf(tool).flatMap((arg) => [...(placeOf(tool, arg)?.layout.keys ?? [])]),
    ]),
  ]);
});

function trustedKeys(data: Json | undefined, environment: Environment, tool: Tool | undefined): string[] {
  const untrusted = tool ? labelled(environment, tool, "untrusted") : [];
  const inside = (value: Json | undefined, path: string): string[] =>
    untrusted.some((label) => covers(label, path))
      ? []
      : objectsOf(value)
          .flatMap((object) => Object.entries(object))
          .flatMap(([key, inner]) => [key, ...inside(inner, path ? `${path}.${key}` : key)]);
  return inside(data, "");
}
