import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { posix } from "node:path";
import { type Disk, isAbsolute, resolved } from "../schema/structured/file-paths.js";

const MOST_LINKS = 40;
const MOST_ENTRIES = 20_000;

/** This machine's disk, as it is at each call. A path that it does not have is judged by its text alone. */
export const localDisk: Disk = { follow, beneath, namesIn, exists: (path) => existsSync(native(path)) };

const native = (path: string) => (process.platform === "win32" ? path.replace(/^\/(?=[A-Z]:)/, "") : path);

/** As the kernel does it, name by name. `realpath` will not do: a write follows a link to a file that is not there yet. */
function follow(path: string): string | undefined {
  let [here, names, links] = ["/", path.split("/"), 0];
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = posix.join(here, name);
    let target: string | undefined;
    try {
      target = lstatSync(native(next), { throwIfNoEntry: false })?.isSymbolicLink()
        ? readlinkSync(native(next))
        : undefined;
    } catch (error) {
      if (!/^(ENOTDIR|ENAMETOOLONG|EINVAL)$/.test(String((error as NodeJS.ErrnoException).code))) return undefined;
    }
    if (target === undefined) here = next;
    else if (++links > MOST_LINKS) return undefined;
    else
      [here, names] = [
        isAbsolute(target) ? "/" : here,
        [...(/^[A-Za-z]:/.test(target) ? resolved(target) : target).split("/"), ...names],
      ];
  }
  return here;
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(native(folder));
  } catch {
    return undefined;
  }
}

function beneath(path: string, isWanted = (_name: string) => true): string[] | undefined {
  const found: string[] = [];
  let seen = 0;
  for (const folders = [path]; folders.length > 0; ) {
    const folder = folders.pop() ?? "";
    let entries: Dirent[];
    try {
      entries = readdirSync(native(folder), { withFileTypes: true });
    } catch (error) {
      if (/^(ENOENT|ENOTDIR|ENAMETOOLONG)$/.test(String((error as NodeJS.ErrnoException).code))) continue;
      return undefined;
    }
    // A repository's own folder is in every project, and tools that descend leave it out.
    for (const entry of entries.filter(({ name }) => name !== ".git")) {
      const inner = posix.join(folder, entry.name);
      if (isWanted(entry.name)) found.push(inner, ...(entry.isSymbolicLink() ? [follow(inner) ?? inner] : []));
      if (entry.isDirectory()) folders.push(inner);
    }
    seen += entries.length;
    if (seen > MOST_ENTRIES) return undefined;
  }
  return found;
}
