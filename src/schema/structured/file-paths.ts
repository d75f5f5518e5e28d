import { posix } from "node:path";
import { unique } from "../../support/collections.js";
import { anchored, matchesGlob } from "./globs.js";

export type PathConditions = { under?: string[]; notPaths?: string[]; beneath?: boolean };

/** What a guard can see of the disk that the tools work on. Paths are absolute, with forward slashes. */
export type Disk = {
  /** The folder that a relative `under` is taken from, and the one that the caller stands in, where they are known. */
  project?: string;
  cwd?: string;
  /** Where the path leads once its links are followed. It need not exist. Undefined if that cannot be told. */
  follow(path: string): string | undefined;
  exists(path: string): boolean;
  /** Undefined if it is no folder that can be read. */
  namesIn(folder: string): string[] | undefined;
  /** All that a folder holds, at any depth, and where its links lead. Undefined if that is too much to list. */
  beneath(path: string, isWanted?: (name: string) => boolean): string[] | undefined;
};

/** Stands for a working folder that nobody has named. No real path starts so, and few climb out of it. */
const SOMEWHERE = "/\u0001".repeat(64);

const LONGEST_PATH = 4096;

/** A control character, a variable that some tools expand, or a URL. */
const UNREADABLE = /\p{Cc}|^\s*\$(\{|\w+([/\\]|$))|^\s*%\w+%([/\\]|$)|^\s*(file:|[a-z][\w+.-]+:\/\/)/iu;

export function isAbsolute(path: string): boolean {
  return /^([/\\]|[A-Za-z]:)/.test(path);
}

/** A path with a drive letter is put under the root, so that one kind of path is left. */
function slashed(path: string): string {
  return /^[A-Za-z]:/.test(path) ? `/${path[0]?.toUpperCase()}:/${path.slice(2).replaceAll("\\", "/")}` : path;
}

export function resolved(path: string, from = SOMEWHERE): string {
  return posix.resolve(from, slashed(path));
}

export function liesIn(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Whether the path meets the conditions, however a tool may read it. For a shell's operand, `shellMove` is how far the line has moved by `cd`. */
export function meetsPath(conditions: PathConditions, text: string, disk?: Disk, shellMove?: string): boolean {
  const { under, notPaths = [], beneath } = conditions;
  if (text.length > LONGEST_PATH || UNREADABLE.test(text)) return false;
  const from = shellMove ?? ".";
  const project = disk?.project && resolved(disk.project);
  const folders = under?.map((folder) => resolved(folder, project));
  const isIn = (path: string, some = folders) => some?.some((folder) => liesIn(path, folder)) ?? true;
  const isListed = (path: string) => notPaths.some((glob) => mayMatch(path, glob));
  const start = disk?.cwd ? resolved(disk.cwd) : (folders?.[0] ?? project ?? SOMEWHERE);

  const meetsOnDisk = (path: string, { follow, beneath: list }: Disk) => {
    const real = follow(path);
    const realFolders = folders?.flatMap((folder) => follow(folder) ?? []);
    if (real === undefined || !isIn(real, realFolders) || isListed(real)) return false;
    return !beneath || list(real)?.some(isListed) === false;
  };
  return (shellMove === undefined ? readingsOf(text) : [text]).every((reading) => {
    if (under && reading.startsWith("~")) return false;
    // Tools that take a whole folder often take a pattern too.
    if (beneath && /[*?[]|^:/.test(reading) && !isRouteName(reading)) return false;
    const here = resolved(from, start);
    const path = resolved(reading, here);
    if (!isIn(path) || isListed(path)) return false;
    if (!disk || path.includes("\u0001")) return true;
    // Some tools resolve `link/..` as text, and the kernel follows the link first.
    const moved = isAbsolute(from) ? slashed(from) : `${start}/${from}`;
    const asWritten = isAbsolute(reading) ? [slashed(reading)] : [`${here}/${reading}`, `${moved}/${reading}`];
    return unique([path, ...asWritten]).every((one) => meetsOnDisk(one, disk));
  });
}

/** Web frameworks name files such as `[id].tsx`. As a pattern, that matches one letter, and no leading dot. */
function isRouteName(path: string): boolean {
  return (
    !/[*?]|^:/.test(path) &&
    path.split("/").every((name) => !name.includes("[") || /^\[+[\w.-]+\]+(\.\w+)?$/.test(name))
  );
}

/** Tools differ: some take a backslash for a slash, trim spaces and quotes, or decode percent signs. */
function readingsOf(text: string): string[] {
  const decoded = text.replace(/%(2e|2f|5c)/gi, decodeURIComponent);
  return unique([text, text.trim().replace(/^["']|["']$/g, ""), decoded, decoded.replaceAll("\\", "/")]);
}

/** A relative path may start anywhere, so it may match any tail of a glob that starts at the root. */
function mayMatch(path: string, glob: string): boolean {
  if (!path.includes("\u0001") || !anchored(glob).startsWith("/"))
    return matchesGlob(path.replaceAll("\u0001", "_"), glob);
  const segments = anchored(glob).split("/").slice(1);
  const tails = segments.map((_, index) => segments.slice(index).join("/")).filter((tail) => /[^*/]/.test(tail));
  return tails.some((tail) => matchesGlob(path.replaceAll("/\u0001", "") || "/", `/${tail}`));
}
