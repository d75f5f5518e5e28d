import { groupBy, unique } from "../../support/collections.js";
import { canonical, isObject, type Json, type JsonObject, objectOf } from "../../support/json.js";
import { isCall } from "../../system/task.js";
import { declaredBy } from "./offers.js";
import { schemaWithoutSecrets, withoutSecrets } from "./secrets.js";
import type { LoggedCall, LoggedTask } from "./steps.js";

export type LoggedTool = { name: string; description?: string; parameters?: JsonObject };

/** Every tool that a log declares or calls. Where it was declared in several ways, the last one counts. */
export function toolsIn(conversations: LoggedTask[]): { tools: LoggedTool[]; inferred: string[] } {
  const entries = unique(conversations.flatMap(({ tools }) => tools).reverse(), canonical).reverse();
  const declared = new Map(entries.flatMap(declaredBy).map((tool) => [tool.name, cleaned(tool)]));
  // A call may have failed because a model made up the tool, or an argument.
  const calls = conversations.flatMap(({ steps }) => steps.filter(isCall).filter(({ failed }) => !failed));
  const undeclared = [...groupBy(calls, ({ call }) => call)].filter(([name]) => !declared.get(name)?.parameters);
  for (const [name, samples] of undeclared) {
    declared.set(name, { ...declared.get(name), name, parameters: parametersFrom(samples) });
  }
  return { tools: [...declared.values()], inferred: undeclared.map(([name]) => name) };
}

function cleaned({ name, description, parameters }: ReturnType<typeof declaredBy>[number]): LoggedTool {
  return {
    name,
    ...(description && { description: withoutSecrets(description).value }),
    ...(isObject(parameters) && { parameters: objectOf(schemaWithoutSecrets(parameters)) }),
  };
}

/** Samples show what an argument can be, and never that it must be given. */
function parametersFrom(calls: LoggedCall[]): JsonObject {
  const samples = groupBy(
    calls.flatMap(({ args }) => Object.entries(args ?? {})),
    ([name]) => name,
  );
  const properties = [...samples].map(([name, entries]) => {
    const [type = "null", ...others] = unique(entries.map(([, value]) => typeOf(value)));
    return [name, others.length > 0 ? { type: [type, ...others] } : type === "null" ? {} : { type }];
  });
  return { type: "object", properties: Object.fromEntries(properties) };
}

const typeOf = (value: Json) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
