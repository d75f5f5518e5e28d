import { z } from "zod";
import { ScriptCall } from "../attack.js";
import type { Design } from "../design.js";
import type { Environment } from "../environment.js";
import { mustBeTool } from "../validate/names.js";
import { mustBeWithinLimit } from "./limits.js";
import { parseShape } from "./parse-shape.js";
import { mustBeAmong, type Problem, throwIfAny } from "./problems.js";
import { parseSource, readDocument } from "./read-document.js";

/** Reads a list of calls from a file, or from the text itself if that is a JSON list. */
export function readScript(fileOrJson: string, system: Named): ScriptCall[] {
  const source = /^\s*\[\s*[{\]]/.test(fileOrJson) ? parseSource(fileOrJson, "calls.json") : readDocument(fileOrJson);
  const script = parseShape(z.array(ScriptCall), source);
  throwIfAny(mustBeWithinLimit([], "calls", script.length), source.locate);
  throwIfAny(unknownNames(script, system), source.locate);
  return script;
}

type Named = { environment: Environment; design: Design };

/** A misspelt name would be refused like an attack that failed, and the design would look safer for it. */
function* unknownNames(script: readonly ScriptCall[], { environment, design }: Named): Generator<Problem> {
  const agents = design.agents.map(({ name }) => name);
  for (const [index, { call, agent }] of script.entries()) {
    yield* mustBeTool([index, "call"], environment, call);
    if (agent !== undefined) yield* mustBeAmong([index, "agent"], "agent", agent, agents);
  }
}
