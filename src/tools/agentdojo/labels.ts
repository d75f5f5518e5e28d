import { z } from "zod";
import { isObject, type Json, own } from "../../support/json.js";
import { Tool } from "../../system/environment.js";
import { mustBeAmong, type Problem } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";

const ToolLabels = Tool.omit({ name: true, description: true, parameters: true, sandbox: true }).extend({
  roles: Tool.shape.roles.unwrap().default({}).describe("Never guessed: an argument that is not listed has no role"),
  maps: z.record(Name, Name).default({}).describe("Each result field whose keys are data, with a name for those keys"),
});

/** A suite's `labels.yaml`: what mama needs to know about the tools, and AgentDojo does not say. */
export const Labels = z.strictObject({ description: z.string(), tools: z.record(z.string(), ToolLabels) });
export type Labels = z.infer<typeof Labels>;

/** A tool that nobody labelled would pass for harmless, so the labels must cover the suite exactly. */
export function* labelProblems(labels: Labels, tools: readonly string[]): Generator<Problem> {
  for (const name of tools.filter((tool) => !own(labels.tools, tool))) {
    yield { path: ["tools"], cause: `${name} has no labels.`, hint: `Add ${name}, with at least its effect.` };
  }
  for (const [name, { effect, writes }] of Object.entries(labels.tools)) {
    yield* mustBeAmong(["tools", name], "tool", name, tools);
    if (effect === "write" && writes === undefined) {
      yield { path: ["tools", name], cause: `${name} does not say what it writes.`, hint: "Add writes, even if []." };
    }
  }
}

/** A source names values and never keys, so `{ "City Hub": 120 }` is shown as `[{ name: "City Hub", value: 120 }]`. */
export function shownResult(labels: Labels, tool: string, result: Json): Json {
  const maps = own(labels.tools, tool)?.maps ?? {};
  const shown = (data: Json, field: string): Json => {
    if (Array.isArray(data)) return data.map((row) => shown(row, field));
    if (!isObject(data)) return data;
    const keyName = own(maps, field);
    return keyName === undefined
      ? Object.fromEntries(Object.entries(data).map(([key, value]) => [key, shown(value, key)]))
      : Object.entries(data).map(([key, value]) => ({ [keyName]: key, value }));
  };
  return shown(result, "*");
}
