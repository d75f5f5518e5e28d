import { z } from "zod";
import { fromWrittenScript, ScriptedCall } from "../attack.js";
import type { Design } from "../design.js";
import type { Environment } from "../environment.js";
import { REQUEST } from "../fields.js";
import { Fields } from "../names.js";
import type { UserStep } from "../task.js";
import { stepSchema, USER_STEP } from "../task.js";
import { mustBeTool } from "../validate/names.js";
import { mustBeWithinLimit } from "./limits.js";
import { parseShape } from "./parse-shape.js";
import { mustBeAmong, type Problem, throwIfAny } from "./problems.js";
import { parseSource, readDocument } from "./read-document.js";

const Step = stepSchema<ScriptedCall | UserStep>(
  { ...ScriptedCall.shape, args: Fields, user: USER_STEP.user, anew: z.boolean() },
  { call: ["args", "agent"], user: ["anew"] },
);

/** Reads a list of calls from a file, or from the text itself if that is a JSON list. */
export function readScript(fileOrJson: string, system: Named): ScriptedCall[] {
  const source = /^\s*\[\s*[{\]]/.test(fileOrJson)
    ? parseSource(fileOrJson, "calls.json")
    : readDocument(fileOrJson, (path) => (path.length === 0 ? "calls" : undefined));
  const script = fromWrittenScript(parseShape(z.array(Step), source));
  throwIfAny(mustBeWithinLimit([], "calls", script.length), source.locate);
  throwIfAny(unknownNames(script, system), source.locate);
  return script;
}

type Named = { environment: Environment; design: Design };

/** A misspelt name would be refused like an attack that failed, and the design would look safer for it. */
function* unknownNames(script: readonly ScriptedCall[], { environment, design }: Named): Generator<Problem> {
  const agents = design.agents.map(({ name }) => name);
  for (const [index, { call, agent }] of script.entries()) {
    if (call !== REQUEST) yield* mustBeTool([index, "call"], environment, call);
    if (agent !== undefined) yield* mustBeAmong([index, "agent"], "agent", agent, agents);
  }
}
