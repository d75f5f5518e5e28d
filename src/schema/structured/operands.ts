import { posix } from "node:path";
import { unique } from "../../support/collections.js";
import { type Disk, isAbsolute, meetsPath, type PathConditions, resolved } from "./file-paths.js";
import { matchesGlob, mayEndIn } from "./globs.js";
import { programOf } from "./programs.js";
import type { ShellWord } from "./shell.js";

const MOST_FOLDERS = 16;

/** Where a command runs: `from` is how far the line has moved by `cd`. */
type Spot = { conditions: PathConditions; disk?: Disk; from: string };

/** Whether all that the commands' words could name as a path meets the conditions, and no known option leads elsewhere. */
export function operandsMeet(conditions: PathConditions, commands: readonly ShellWord[][], disk?: Disk): boolean {
  // A `cd` may fail, or be in a subshell, so each folder that the line has stood in stays possible.
  let folders = ["."];
  return commands.every((words) => {
    if (!folders.every((from) => commandMeets({ conditions, disk, from }, words))) return false;
    const [name, to, ...more] = words;
    if (!/^(cd|pushd|popd)$/.test(name?.text ?? "")) return true;
    if (!to || more.length > 0 || to.expands || /^[-+]/.test(to.text)) return false;
    folders = unique([...folders, ...folders.map((from) => (isAbsolute(to.text) ? to.text : `${from}/${to.text}`))]);
    return folders.length <= MOST_FOLDERS;
  });
}

function commandMeets({ conditions, disk, from }: Spot, words: readonly ShellWord[]): boolean {
  const { name = [""], escapes, descends } = programOf(words.map(({ text }) => text)) ?? {};
  const operands = words.slice(name.length);
  // A pattern could give an option too, if a file has such a name.
  if (escapes && operands.some(({ text, expands }) => escapes.test(text) || (expands && /^[-*]/.test(text))))
    return false;
  const beneath = conditions.beneath && (descends === "always" || operands.some(({ text }) => descends?.test(text)));
  const spot = {
    conditions: { ...conditions, beneath },
    disk: disk && name[0] === "grep" ? asGrepSees(disk, operands) : disk,
    from,
  };
  const named = namedIn(operands, /grep|rg/.test(name.at(-1) ?? ""));
  const isThere = ({ text, expands }: ShellWord) => expands || disk?.exists(onDisk(spot, text));
  // Given no file, such a program takes the folder that it stands in.
  if (beneath && !named.some(isThere) && !meets(spot, ".")) return false;
  return operands.every((word) =>
    word.expands
      ? meetsAsPattern(spot, word.text)
      : pathsIn(word.text).every((path) =>
          // A search's own pattern is not one for files.
          named.includes(word) || !/[*?[]|^:/.test(path)
            ? meets(spot, path)
            : meets({ ...spot, conditions: { ...conditions, beneath: false } }, path),
        ),
  );
}

/** With `--include=*.ts` and no word that could undo it, grep opens no other file in a folder. */
function asGrepSees(disk: Disk, operands: readonly ShellWord[]): Disk {
  const filters = operands.filter(({ text }) => /^--(inc|exc|$)/.test(text) && !text.startsWith("--exclude-dir="));
  const endings = filters.map(({ text }) => /^--include=\*(\.\w+)$/.exec(text)?.[1]);
  const isValue = (word: ShellWord) =>
    /^-(?!-.*=)(-|\w*[ABCDdefm]$)/.test(operands[operands.indexOf(word) - 1]?.text ?? "");
  if (endings.length === 0 || endings.includes(undefined) || filters.some(isValue)) return disk;
  return {
    ...disk,
    beneath: (path) => disk.beneath(path, (name) => endings.some((ending) => name.endsWith(ending ?? ""))),
  };
}

const meets = ({ conditions, disk, from }: Spot, path: string) => meetsPath(conditions, path, disk, from);

function onDisk({ conditions, disk, from }: Spot, path: string): string {
  const start = resolved(disk?.cwd ?? conditions.under?.[0] ?? ".", disk?.project && resolved(disk.project));
  return isAbsolute(path) ? path : `${resolved(from, start)}/${path}`;
}

/** The words that are sure to be files. Of a search's words, the first is its pattern, and some follow an option. */
function namedIn(operands: readonly ShellWord[], isSearch: boolean): ShellWord[] {
  const isValue = (index: number) =>
    isSearch && /^-(?!-.*=)(-|\w*[ABCDdEefgjMmTt]$)/.test(operands[index - 1]?.text ?? "");
  return operands.filter(({ text }, index) => !text.startsWith("-") && !isValue(index)).slice(isSearch ? 1 : 0);
}

/** The word, and what follows an option's letters, an equals sign, a colon as in HEAD:FILE, or an at sign. */
function pathsIn(word: string): string[] {
  if (word === "/dev/null") return [];
  const text = word.replace(/[\n\t]/g, " ");
  const letters = /^-([A-Za-z0-9]+)/.exec(text)?.[1] ?? "";
  const attached = [...letters].slice(0, 12).map((_, index) => text.slice(index + 2));
  const after = [...text.matchAll(/[=:@](?=\S)(?!\/\/)/g)].slice(0, 8).map(({ index }) => text.slice(index + 1));
  return unique([text, ...attached, ...after]).filter((path) => path !== "");
}

/** Only stars in the last name can be followed: to the files that are there, or else to all that could be. */
function meetsAsPattern(spot: Spot, pattern: string): boolean {
  const [folder, name] = [posix.dirname(pattern), posix.basename(pattern)];
  if (/[*?[{]/.test(folder) || /[^\w*.-]|\*\*|^\./.test(name) || pattern.endsWith("/")) return false;
  const there = spot.disk?.namesIn(onDisk(spot, folder));
  const mayBeListed = spot.conditions.notPaths?.some((glob) => mayEndIn(glob.replace(/\/\*\*$/, ""), name));
  if (!there && mayBeListed) return false;
  const matched = (there ?? []).filter((one) => !one.startsWith(".") && matchesGlob(`/${one}`, `/${name}`));
  return [name.replaceAll("*", "x"), ...matched].every((one) => meets(spot, `${folder}/${one}`));
}
