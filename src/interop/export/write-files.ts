import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../../support/errors.js";

/** `path` is relative to the folder that it goes into. */
export type NewFile = { path: string; text: string };

/** Writes nothing if any of the files exists. Gives their full paths. */
export function writeNewFiles(folder: string, files: readonly NewFile[], hint: string): string[] {
  const placed = files.map(({ path, text }) => ({ path: join(folder, path), text }));
  const paths = placed.map(({ path }) => path);
  mustNotExist(paths, hint);
  try {
    for (const path of paths) mkdirSync(dirname(path), { recursive: true });
    for (const { path, text } of placed) writeFileSync(path, text, { flag: "wx" });
  } catch (cause) {
    throw new UserError("cannot-write", `"${folder}" cannot be written: ${messageOf(cause)}`, { hint, cause });
  }
  return paths;
}

export function mustNotExist(paths: readonly string[], hint: string): void {
  const taken = paths.find(isTaken);
  if (taken !== undefined) throw new UserError("file-exists", `"${taken}" exists, and is not overwritten.`, { hint });
}

/** Unlike `existsSync`, this also sees a link that points at nothing. */
function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}
