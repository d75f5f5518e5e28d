import { existsSync, statSync } from "node:fs";
import { readEnvironment } from "../../hazards/load.js";
import { UserError } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";
import type { Environment } from "../../system/environment.js";
import { isSimulated } from "../../system/tools.js";

/**
 * What a run records to show that its user chose the folder of its simulations. A path would not do, since an archive can
 * name any path and bring the files for it. It cannot know the inode and the birth time that a folder has here.
 */
export function moduleStampOf({ folder, tools }: Environment): string | undefined {
  if (folder === undefined || !tools.some(isSimulated)) return undefined;
  return stampOf(folder);
}

/** Tells a folder from any copy of it. */
export function stampOf(folder: string): string {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return digest([String(ino), String(birthtimeNs)]);
}

/** Comes before a system is opened on an archive's word, since opening runs its simulations. This runs none. */
export function refuseUntrustedModules(system: string, stamp: string | undefined): void {
  if (!existsSync(system)) return; // It is built in, or opening it will say what is wrong.
  const { environment } = readEnvironment(system);
  const wanted = moduleStampOf(environment);
  if (wanted === undefined || wanted === stamp) return;
  const kind = environment.tools.some(({ sandbox }) => sandbox?.mcp) ? "mcp" : "module";
  const message = `"${environment.folder}" has ${kind} sandboxes, which are code, and this run did not begin with this copy of them.`;
  const hint = `Read them. If you trust them, set "moduleStamp": "${wanted}" in the run's run.json.`;
  throw new UserError("untrusted-module", message, { hint });
}
