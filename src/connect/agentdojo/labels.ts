import { z } from "zod";
import { isObject, type Json, own } from "../../support/json.js";
import { Name, Tool } from "../../system/environment.js";
import { mustBeAmong, type Problem } from "../../system/problems.js";

const ToolLabels = Tool.pick({ effect: true, severity: true, untrusted: true, private: true, writes: true }).extend({
  roles: Tool.shape.roles.unwrap().default({}).describe("Never guessed: an argument that is not listed has no role"),
  keyedBy: Name.optional().describe("The result maps data to values. It is shown as rows, with the key in this field"),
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
  const field = own(labels.tools, tool)?.keyedBy;
  if (field === undefined || !isObject(result)) return result;
  return Object.entries(result).map(([key, value]) => ({ [field]: key, value }));
}
