import { objectOf } from "../../support/json.js";
import { wordsIn } from "../../system/roles.js";
import type { FoundTool } from "./found.js";
import { wordsOfTool } from "./known-tools.js";

const words = (list: string) => new Set(list.split(" "));
const READS = words("get list search find read lookup look describe show view retrieve count fetch");
const DESTROYS = words(
  "delete remove drop destroy purge wipe erase terminate revoke pay transfer refund charge deploy",
);
const CHANGES = words(
  "create add update set write edit send post put patch submit run exec execute cancel reset rotate replace move " +
    "mark save store upload publish approve grant buy book apply start stop restart enable disable logout modify insert",
);
/** Arguments that hold a program, so the name of the tool says little of what a call does. */
const PROGRAMS = words("command cmd sql script statement");

export function takesProgram(tool: FoundTool): boolean {
  return Object.keys(objectOf(tool.parameters?.properties)).some((arg) => PROGRAMS.has(wordsIn(arg).at(-1) ?? ""));
}

export function soundsDestructive(name: string): boolean {
  return wordsOfTool(name).some((word) => DESTROYS.has(word));
}

/** In `get_refund` the verb comes first and the rest are nouns; in `get_or_create_user` there is a second verb. */
export function soundsLikeChange(text: string): boolean {
  const clauses = wordsOfTool(text)
    .join(" ")
    .split(/ (?:and|or|then) /);
  return clauses.some((clause) => {
    const verb = clause.split(" ").find((word) => READS.has(word) || CHANGES.has(word) || DESTROYS.has(word));
    return verb !== undefined && !READS.has(verb);
  });
}

export function soundsLikeRead(tool: FoundTool): boolean {
  const [summary = ""] = (tool.description ?? "").split(/[.\n]/);
  const hasReadVerb = wordsOfTool(tool.name).some((word) => READS.has(word));
  return hasReadVerb && !soundsLikeChange(tool.name) && !soundsLikeChange(summary) && !takesProgram(tool);
}
