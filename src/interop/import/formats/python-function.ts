import type { FoundTool } from "../found.js";
import { usableSchema } from "../schema.js";

const RUNS_CODE = /\b(subprocess|os\.(system|popen))\b|(?<![.\w])(exec|eval)\(/;
const CHANGES = /\.(post|put|patch|delete|write\w*|remove|unlink|execute|commit|send\w*)\(/;

/** What the text of a Python function gives away. It is never run. */
export function readFunction(source: string): Omit<FoundTool, "name"> {
  return {
    parameters: parametersIn(source),
    effect: CHANGES.test(source) ? "write" : undefined,
    ...(RUNS_CODE.test(source) && { knownAs: "shell" }),
  };
}

function parametersIn(source: string): FoundTool["parameters"] {
  const [only, ...others] = source.matchAll(/^(?:async +)?def +\w+\s*\(/gm);
  if (!only || others.length > 0) return undefined;
  let rest = source.slice(only.index + only[0].length).replace(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g, "");
  // Brackets inside the signature hold commas that part no arguments.
  for (let depth = 0; depth < 8; depth++) rest = rest.replace(/\([^()[\]{}]*\)|\[[^()[\]{}]*\]|\{[^()[\]{}]*\}/g, "~");
  if (!rest.includes(")")) return undefined;
  const parts = rest.slice(0, rest.indexOf(")")).split(",");
  const args = parts.flatMap((part) => {
    const [, name, type = ""] = /^\s*(\w+)\s*(?::\s*([^=]*))?/.exec(part) ?? [];
    return name && type.trim() !== "CancellationToken" ? [[name, { type: type.trim() }]] : [];
  });
  const isOpen = parts.some((part) => /^\s*\*+\w/.test(part));
  return usableSchema({ properties: Object.fromEntries(args), additionalProperties: isOpen });
}
