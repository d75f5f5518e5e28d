import { canBe, shapeOf } from "../../schema/parameters.js";
import { isWithin, partsOf, pathsOf, placeOf } from "../../schema/places.js";
import type { Role, Tool } from "../../system/environment.js";
import { namesPlace, wordsIn } from "../../system/roles.js";
import { type KnownTool, wordsOfTool } from "./known-tools.js";
import { textOf } from "./loose.js";

/** What a tool's schema and descriptions say of its arguments, beyond the guess that every system gets. */

const PROGRAM = /^(command|cmd|sql|script|statement)$/;
const LANGUAGE =
  /\b(sql|sqlite|postgres(ql)?|psql|mysql|cypher|graphql|sparql|ddl|dml|shell|bash|powershell|kubectl)\b/;
const RUNS = /\b(run|exec|execute|eval|evaluate|apply)\b/;
const RUNNABLE = /\b(query|querie|code|script|statement|command|migration|python|javascript|js|expression)\b/;
const MAY_HOLD_PROGRAM = /^(query|querie|q|code|expression|function|migration|input|source)$/;
const PATH = /^(path|file|filename|filepath|pathname|dir|directory)$/;

const ownWords = (tool: Tool, arg: string) => wordsIn(placeOf(tool, arg)?.keys.at(-1) ?? arg);
const headOf = (tool: Tool, arg: string) => ownWords(tool, arg).at(-1) ?? "";
const aboutOf = (tool: Tool, arg: string) => wordsIn(textOf(shapeOf(tool, arg).schema.description) ?? "").join(" ");

/** The smallest places that take any text. */
export function textsIn(tool: Tool): string[] {
  return pathsOf(tool).filter((arg) => {
    const shape = shapeOf(tool, arg);
    return !shape.choices && canBe(shape, "string") && partsOf(tool, arg).length === 0;
  });
}

/** The arguments that hold a program, so that the tool's name says little of what a call does. */
export function programsIn(tool: Tool): string[] {
  const texts = textsIn(tool);
  const stated = texts.filter((arg) => {
    const about = aboutOf(tool, arg);
    const isSaid = LANGUAGE.test(about) && RUNNABLE.test(about) && !isLabel(tool, arg);
    return PROGRAM.test(headOf(tool, arg)) || isSaid;
  });
  const [summary = ""] = tool.description.split(/\.\s|\n/);
  const said = [...wordsOfTool(tool.name), ...wordsIn(summary)].join(" ");
  const runs = RUNS.test(said) && (LANGUAGE.test(said) || RUNNABLE.test(said));
  if (stated.length > 0 || !(runs || LANGUAGE.test(said))) return stated;
  const likely = texts.filter((arg) => MAY_HOLD_PROGRAM.test(headOf(tool, arg)));
  const mustHoldOne = runs || (LANGUAGE.test(said) && RUNNABLE.test(said));
  return likely.length > 0 || !mustHoldOne ? likely : texts.filter((arg) => !isLabel(tool, arg));
}

const isLabel = (tool: Tool, arg: string) =>
  /^(id|name|description|schema)$/.test(headOf(tool, arg)) || namesPlace(ownWords(tool, arg));

export function pathsIn(tool: Tool): string[] {
  return textsIn(tool).filter((arg) => {
    const words = ownWords(tool, arg).join(" ");
    const isOther = /\b(json|x|url|api|field|key) path$/.test(words);
    const isSaid = /^(the |a )?((absolute|relative|full|local) )*(file path|path (to|of) (the |a )?file)/;
    return !isOther && (PATH.test(headOf(tool, arg)) || /\bfile name$/.test(words) || isSaid.test(aboutOf(tool, arg)));
  });
}

/** The arguments that say where a call goes, or what it runs. */
export function targetsIn(tool: Tool, known: KnownTool | undefined): string[] {
  const ofKnown = textsIn(tool).filter((arg) => known?.args[arg] === "target");
  if (tool.effect === "read") return known ? [...ofKnown, ...pathsIn(tool)] : [];
  const places = pathsOf(tool).filter((arg) => isOpenEnd(tool, arg) && namesPlace(ownWords(tool, arg)));
  const code = textsIn(tool).filter((arg) => headOf(tool, arg) === "code");
  return [...ofKnown, ...pathsIn(tool), ...programsIn(tool), ...code, ...places];
}

/** The arguments of a write that could say anything, and that no role covers. */
export function unlabelledIn(tool: Tool, roles: ReadonlyMap<string, Role>): string[] {
  if (tool.effect === "read") return [];
  const isCovered = (arg: string) => [...roles.keys()].some((outer) => isWithin(tool, arg, outer));
  return pathsOf(tool).filter((arg) => isOpenEnd(tool, arg) && !isCovered(arg));
}

function isOpenEnd(tool: Tool, arg: string): boolean {
  return !shapeOf(tool, arg).choices && partsOf(tool, arg).length === 0;
}
