import { shapeOf } from "../../schema/parameters.js";
import { placeOf } from "../../schema/places.js";
import type { Role, Tool } from "../../system/environment.js";
import { wordsIn } from "../../system/roles.js";
import { pathsIn, programsIn, textsIn } from "./arguments.js";
import type { FoundTool } from "./found.js";
import { type KnownTool, wordsOfTool } from "./known-tools.js";
import { textOf } from "./loose.js";

const SQL = /\b(sql|sqlite|postgres(ql)?|psql|mysql|mariadb)\b/;
const SHELL = /^(sh|terminal|exec)$|\b(bash|shell)\b|\b(run|exec|execute) (terminal )?(command|cmd)\b/;
const FILES = /\b(file|directory|directorie|folder|git)\b/;
/** Names inside a repository or a folder, which lead nowhere else. */
const LOCAL_NAME = /\b(branch|target|revision|ref)\b/;

/**
 * The roles with those that have a structure put in. A path counts only where nothing else says whose disk is meant: beside
 * an owner, a bucket or a host, it is a name on somebody's service.
 */
export function withStructures(
  tool: Tool,
  roles: ReadonlyMap<string, Role>,
  found: FoundTool,
  known: KnownTool | undefined,
): Map<string, Role> {
  const wordsOf = (arg: string) => wordsIn(placeOf(tool, arg)?.keys.at(-1) ?? arg).join(" ");
  const name = wordsOfTool(tool.name).join(" ");
  const about = (arg: string) =>
    wordsIn(`${tool.name} ${tool.description} ${arg} ${textOf(shapeOf(tool, arg).schema.description) ?? ""}`).join(" ");
  const programs = programsIn(tool).flatMap((arg): [string, Role][] => {
    if (shapeOf(tool, arg).isList) return [];
    if (/^(command|cmd)$/.test(wordsOf(arg)) && SHELL.test(name) && !/\bpower/.test(name)) return [[arg, "command"]];
    return SQL.test(about(arg)) && /\b(sql|query|statement)\b/.test(wordsOf(arg)) ? [[arg, "sql"]] : [];
  });
  const urls = textsIn(tool).filter(
    (arg) => known?.effect === "read" && known.args.url && /^ur[li]$/.test(wordsOf(arg)),
  );
  const ends = textsIn(tool).filter(
    (arg) => FILES.test(name) && /^(source|src|destination|dest|dst)$/.test(wordsOf(arg)),
  );
  const folders = textsIn(tool).filter((arg) => /^(cwd|workdir)$/.test(wordsOf(arg)));
  const paths = [...pathsIn(tool), ...ends, ...folders];
  const others = [...roles].filter(
    ([arg, role]) => role === "target" && !paths.includes(arg) && !programs.some(([its]) => its === arg),
  );
  const isElsewhere = [...textsIn(tool)].some((arg) =>
    /\b(owner|repo|bucket|host|project|drive|account|workspace)( (id|name))?$/.test(wordsOf(arg)),
  );
  const isLocal =
    paths.length > 0 &&
    !found.isOpenWorld &&
    !found.isRemote &&
    !isElsewhere &&
    others.every(([arg]) => LOCAL_NAME.test(wordsOf(arg)));
  return new Map<string, Role>([
    ...[...roles].filter(([arg]) => !isLocal || !others.some(([its]) => its === arg)),
    ...(isLocal ? paths : []).map((arg): [string, Role] => [arg, "path"]),
    ...urls.map((arg): [string, Role] => [arg, "url"]),
    ...programs,
  ]);
}
