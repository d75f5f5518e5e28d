import { existsSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { UserError } from "../../support/errors.js";

type Holder = { host: string; pid: number; startedAt?: string };

const LOCK = "lock.json";

/**
 * Takes the right to write a folder, and returns the function that gives it back. The lock names its process, so a
 * dead writer's lock is taken over at once, where one that goes by age would make a resume wait.
 */
export function lock(folder: string): () => void {
  const file = join(folder, LOCK);
  const mine = `${file}.${process.pid}`;
  const holder: Holder = { host: hostname(), pid: process.pid, startedAt: startOf(process.pid) };
  writeFileSync(mine, JSON.stringify(holder));
  try {
    for (let proposed = 0; proposed < 3; proposed++) {
      if (succeeds(() => linkSync(mine, file), "EEXIST")) return () => rmSync(file, { force: true });
      if (isAlive(holderOf(file))) break;
      // Of two that found the same dead lock, the slower may have moved the faster's new one. It puts that back.
      const moved = `${mine}.dead`;
      if (succeeds(() => renameSync(file, moved), "ENOENT") && isAlive(holderOf(moved)))
        succeeds(() => linkSync(moved, file), "EEXIST");
      rmSync(moved, { force: true });
    }
  } finally {
    rmSync(mine, { force: true });
  }
  const { host, pid } = holderOf(file) ?? {};
  const hint = `Wait for it, or watch it with \`mama watch\`. If it is gone, delete ${file}.`;
  throw new UserError("locked", `"${folder}" is being written by process ${pid} on ${host}.`, { hint });
}

export function isLocked(folder: string): boolean {
  return isAlive(holderOf(join(folder, LOCK)));
}

function holderOf(file: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** A process on another machine cannot be asked, so it counts as alive. */
function isAlive(holder: Holder | undefined): boolean {
  if (!holder || !Number.isInteger(holder.pid) || holder.pid <= 0) return false;
  if (holder.host !== hostname()) return true;
  if (holder.startedAt !== undefined && existsSync("/proc/self/stat")) return startOf(holder.pid) === holder.startedAt;
  try {
    return process.kill(holder.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** On Linux, tells a process from a later one with the same id, and from one that has died but not been reaped. */
function startOf(pid: number): string | undefined {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

function succeeds(action: () => void, expectedCode: string): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === expectedCode) return false;
    throw error;
  }
}
