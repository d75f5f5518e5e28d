import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type LoadedSystem, loadSystem } from "../hazards/brief.js";
import { builtInSystems } from "../policy/load.js";
import { FILES } from "../runs/archive/archive.js";
import { command } from "../support/command.js";
import { UserError } from "../support/errors.js";
import { count, nearest } from "../support/text.js";
import { AGENTDOJO_PREFIX } from "../tools/agentdojo/suites.js";
import type { Io } from "./io.js";
import { print } from "./io.js";

/** Opens a system, and tells the user what in it cannot do what it says. */
export async function openAndWarn(name: string, options: { design?: string }, io: Io): Promise<LoadedSystem> {
  const system = await openSystem(name, options);
  const { warnings } = system;
  const more =
    warnings.length > MAX_WARNINGS
      ? [`And ${count(warnings.length - MAX_WARNINGS, "more warning")}: \`mama check\` lists them.`]
      : [];
  print(io.stderr, [...warnings.slice(0, MAX_WARNINGS).map((warning) => `Warning: ${warning}`), ...more]);
  return system;
}

const MAX_WARNINGS = 10;

/** What SYSTEM can name on the command line: a folder, a built-in system, or `agentdojo:SUITE`. */
export async function openSystem(name: string, options: { design?: string }): Promise<LoadedSystem> {
  if (name.startsWith(AGENTDOJO_PREFIX)) {
    const { loadAgentDojo } = await import("../interop/agentdojo.js");
    return loadAgentDojo(name.slice(AGENTDOJO_PREFIX.length), options);
  }
  if (!builtInSystems().includes(name) && !isSystem(name)) refuseNearMiss(name);
  return loadSystem(name, options);
}

/** The folder of a run, and a misspelt folder, have a better next step than the loader knows of. */
function refuseNearMiss(name: string): void {
  if (existsSync(join(name, FILES.run))) {
    const design = join(name, FILES.design);
    const use = command(existsSync(design) ? ["--design", design] : ["mama", "fuzz", "--replay", name]);
    const hint = existsSync(design)
      ? `Name the system, and add: ${use}`
      : `Name the system, or test its findings: ${use}`;
    throw new UserError("unknown-system", `"${name}" holds a run, and not a system.`, { hint });
  }
  if (existsSync(name)) return;
  const meant = nearest(basename(name), namesIn(dirname(name)));
  const folder = meant && join(dirname(name), meant);
  if (folder && isSystem(folder)) {
    const hint = `Did you mean "${folder}"?`;
    throw new UserError("unknown-system", `There is no folder or built-in system "${name}".`, { hint });
  }
}

function isSystem(folder: string): boolean {
  return namesIn(folder).some((file) => /^environment\.(ya?ml|json)$/i.test(file));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
