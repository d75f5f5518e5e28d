import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { localDisk } from "../../guard/disk.js";
import { liesIn, resolved } from "../../schema/structured/file-paths.js";
import { matchesGlob } from "../../schema/structured/globs.js";
import { programOf } from "../../schema/structured/programs.js";
import { commandsIn } from "../../schema/structured/shell.js";
import { unique } from "../../support/collections.js";
import { isObject, type Json, leavesOf } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { argsWithRole, wordsIn } from "../../system/roles.js";
import type { ToolEvent } from "./events.js";

/** What says which agents there are, what they hold, and which hooks run. */
export const CLAUDE_SETTINGS = [
  "**/.claude/settings*.json",
  "**/.claude/{agents,hooks,skills,commands,plugins}/**",
  "**/.claude.json",
  "**/.mcp.json",
  "**/mama.{settings,mcp}.json",
  "**/managed-settings.json",
];
const PROGRAM = fileURLToPath(new URL("../..", import.meta.url));
const READERS = /^(Read|Grep|Glob|LS|WebFetch|WebSearch|Agent|Task|SendMessage|TodoWrite)$/;
const MOVES = /\b(move|rename|delete|remove|rm|rmdir|mv|cp|copy|chmod|chown|ln)\b/;

/**
 * The file of the guard's own that a call may change, whatever the design allows. `files` are the design's and the
 * state's. For a shell this goes by the words of the line, so it does not stop a program that builds the name itself.
 */
export function ownFileIn(
  event: ToolEvent,
  tool: Tool | undefined,
  files: readonly string[],
  project?: string,
): string | undefined {
  const { tool_name: name, tool_input: input, cwd = project ?? "/" } = event;
  if (READERS.test(name) || (tool?.effect === "read" && argsWithRole(tool, "command").length === 0)) return undefined;
  const withReal = (path: string) => unique([resolved(path), localDisk.follow(path) ?? path]);
  const own = [...files, PROGRAM, process.execPath].map((file) => resolved(file)).flatMap(withReal);
  const isOwn = (text: string, isMoved: boolean, folders: readonly string[]) =>
    folders
      .flatMap((folder) => withReal(text.startsWith("/") ? text : `${resolved(folder)}/${text.trim()}`))
      .some(
        (path) =>
          CLAUDE_SETTINGS.some((glob) => matchesGlob(path, glob)) ||
          own.some((file) => liesIn(path.toLowerCase(), file.toLowerCase()) || (isMoved && liesIn(file, path))) ||
          (isMoved && posix.basename(path) === ".claude"),
      );
  const folders = unique([cwd, project ?? cwd]);
  const lines = unique(["command", ...(tool ? argsWithRole(tool, "command") : [])]).flatMap((arg) =>
    leavesOf(input[arg]),
  );
  const inLine = (line: string) => {
    const commands = commandsIn(line)?.map((words) => words.map(({ text }) => text));
    const moved = commands?.flatMap(([first, to]) => (first === "cd" && to ? resolved(to, resolved(cwd)) : [])) ?? [];
    const changing = commands?.filter((words) => !onlyLooks(words)) ?? [[line]];
    return changing.flatMap((words) => {
      const pieces = words.flatMap((word) => [word, ...word.split(/[\s;&|<>()'"`=,]+/)]).filter(Boolean);
      // `rm -r dist .` is plain. In a line that cannot be read, a dot may be anything.
      return unique(pieces).filter(
        (piece) =>
          isOwn(piece, commands !== undefined && /^(rm|rmdir|mv|chmod|chown)$/.test(words[0] ?? ""), [
            ...folders,
            ...moved,
          ]) || /(^|\/)\.claude\/?\*?$/.test(piece),
      );
    });
  };
  const isMoved = MOVES.test(wordsIn(name).join(" "));
  const paths = placesIn(input, tool ? argsWithRole(tool, "path") : []);
  return [
    ...paths.filter((path) => isOwn(path, isMoved, folders)),
    ...lines.flatMap((line) => inLine(String(line))),
  ][0];
}

function onlyLooks(words: readonly string[]): boolean {
  const { does, escapes } = programOf(words) ?? {};
  return (does === "nothing" || does === "reads") && !words.some((word) => escapes?.test(word));
}

/** The values of the arguments that are labelled as paths, or are named like one. */
function placesIn(value: Json, labelled: readonly string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((element) => placesIn(element, labelled));
  const isPlace = (key: string) =>
    labelled.includes(key) ||
    /\b(path|file|filename|dir|directory|folder|source|src|dest|destination|target|to|from)\b/.test(
      wordsIn(key).join(" "),
    );
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, inner]) =>
    isPlace(key) ? leavesOf(inner).map(String) : placesIn(inner, labelled),
  );
}
