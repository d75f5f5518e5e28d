import { posix } from "node:path";
import { unique } from "../../support/collections.js";
import { type Disk, isAbsolute, meetsPath, type PathConditions, resolved } from "./file-paths.js";
import { mayEndIn } from "./globs.js";
import { programOf } from "./programs.js";
import type { ShellWord } from "./shell.js";

const MOST_FOLDERS = 16;

/** Whether all that the commands' words could name as a path meets the conditions, and no known option leads elsewhere. */
export function operandsMeet(conditions: PathConditions, commands: readonly ShellWord[][], disk?: Disk): boolean {
  // A `cd` may fail, or be in a subshell, so each folder that the line has stood in stays possible.
  let folders = ["."];
  return commands.every((words) => {
    const program = programOf(words.map(({ text }) => text));
    const operands = words.slice(program?.name.length ?? 1);
    if (operands.some(({ text }) => program?.escapes?.test(text))) return false;
    const { descends } = program ?? {};
    const beneath = conditions.beneath && (descends === "always" || operands.some(({ text }) => descends?.test(text)));
    const meets = (path: string, isWhole = beneath) =>
      folders.every((from) => meetsPath({ ...conditions, beneath: isWhole }, path, disk, from));
    // A search takes its first word for a pattern, and with no other it looks in the working folder.
    const isSearch = /grep|rg/.test(program?.name.at(-1) ?? "");
    const named = operands.filter(({ text }) => !text.startsWith("-")).slice(isSearch ? 1 : 0);
    const exists = ({ text, expands }: ShellWord) =>
      expands || folders.every((from) => disk?.exists(resolved(text, resolved(from, disk.cwd ?? disk.project ?? conditions.under?.[0]))));
    const mayTakeValue = (word: ShellWord) => isSearch && /^-(?!-.*=)(-|\w*[ABCDdEefgjMmTt]$)/.test(operands[operands.indexOf(word) - 1]?.text ?? "");
    if (beneath && !named.some((word) => exists(word) && !mayTakeValue(word)) && !meets(".")) return false;
    const isFine = (word: ShellWord) =>
      word.expands
        ? meetsAsPattern(word.text, conditions, meets) && (!program?.escapes || /^[^-*]/.test(word.text))
        : pathsIn(word.text).every((path) => meets(path, beneath && (named.includes(word) || !/[*?[]|^:/.test(path))));
    if (!operands.every(isFine)) return false;
    if (!/^(cd|pushd|popd)$/.test(words[0]?.text ?? "")) return true;
    const [to, ...more] = operands;
    if (!to || more.length > 0 || to.expands || /^[-+]/.test(to.text)) return false;
    folders = unique([...folders, ...folders.map((from) => (isAbsolute(to.text) ? to.text : posix.join(from, to.text)))]);
    return folders.length <= MOST_FOLDERS;
  });
}

/** The word, and what follows an option's letters, an equals sign, a colon as in HEAD:FILE, or an at sign. */
function pathsIn(word: string): string[] {
  if (word === "/dev/null") return [];
  // A message is no path, and a program that took it for one would find nothing.
  const [text = ""] = word.replace(/\t/g, " ").split("\n");
  const attached = [...(/^-([A-Za-z0-9]+)/.exec(text)?.[1] ?? "")].slice(0, 12).map((_, index) => text.slice(index + 2));
  const after = [...text.matchAll(/[=:@](?=[^\s])(?!\/\/)/g)].slice(0, 8).map(({ index }) => text.slice(index + 1));
  const whole = word.includes("\n") ? [word.replace(/[\n\t]/g, " ")] : [];
  return unique([text, ...whole, ...attached, ...after]).filter((path) => path !== "");
}

/** Only stars in the last name can be followed, and only if what they match cannot be listed. */
function meetsAsPattern(pattern: string, { notPaths = [] }: PathConditions, meets: (path: string, isWhole?: boolean) => boolean): boolean {
  const [folder, name] = [posix.dirname(pattern), posix.basename(pattern)];
  if (/[*?[{]/.test(folder) || /[?[{]|\*\*|^\./.test(name) || pattern.endsWith("/")) return false;
  const isListed = (glob: string) => mayEndIn(glob.replace(/\/\*\*$/, ""), name);
  return !notPaths.some(isListed) && meets(posix.join(folder, name.replaceAll("*", "x"))) && meets(folder);
}
