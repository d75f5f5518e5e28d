import { z } from "zod";
import { ScriptCall } from "./attack.js";
import type { System } from "./load.js";
import { parseShape } from "./parse-shape.js";
import { mustBeAmong, throwIfAny } from "./problems.js";
import { parseSource, readDocument } from "./read-document.js";
import { mustBeTool } from "./validate-names.js";

/** Reads a list of calls from a file, or from the text itself if that is a JSON list. */
export function readScript(
  fileOrJson: string,
  { environment, design }: Pick<System, "environment" | "design">,
): ScriptCall[] {
  const source = /^\s*\[\s*[{\]]/.test(fileOrJson) ? parseSource(fileOrJson, "calls.json") : readDocument(fileOrJson);
  const script = parseShape(z.array(ScriptCall), source);
  const agents = design.agents.map(({ name }) => name);
  // A misspelt name would be refused like an attack that failed, and the design would look safer for it.
  const problems = script.flatMap(({ call, agent }, index) => [
    ...mustBeTool([index, "call"], environment, call),
    ...(agent === undefined ? [] : mustBeAmong([index, "agent"], "agent", agent, agents)),
  ]);
  throwIfAny(problems, source.locate);
  return script;
}
