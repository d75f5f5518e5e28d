import type { HazardFormat, System } from "../policy/load.js";
import { readEnvironmentFile, readSystemFiles } from "../policy/load.js";
import type { Environment } from "../system/environment.js";
import type { Locate, Problem } from "../system/files/problems.js";
import { toolsOf } from "../system/tools.js";
import { environmentProblems } from "../system/validate/environment.js";
import { mustBeTool } from "../system/validate/names.js";
import { type DeclaredHazard, EnvironmentFile, hazardKindOf } from "./kinds/all.js";

const WITH_HAZARDS: HazardFormat = {
  schema: EnvironmentFile,
  *problems(environment) {
    for (const [index, hazard] of environment.hazards.entries())
      for (const problem of hazardProblems(environment, hazard))
        yield { ...problem, path: ["hazards", index, ...problem.path] };
  },
};

/** Reads and checks both files of a folder or of a built-in system. It does not play the plans. */
export function readSystem(nameOrFolder: string, designFile?: string): System {
  return readSystemFiles(nameOrFolder, designFile, WITH_HAZARDS);
}

export function readEnvironment(nameOrFolder: string): { environment: Environment; locate: Locate } {
  return readEnvironmentFile(nameOrFolder, WITH_HAZARDS);
}

/** What is wrong with an environment that no file was read for. */
export function problemsOfEnvironment(environment: Environment): Problem[] {
  const problems = environmentProblems(environment);
  return problems.length > 0 ? problems : [...WITH_HAZARDS.problems(environment)];
}

function* hazardProblems(environment: Environment, hazard: DeclaredHazard): Generator<Problem> {
  const tool = toolsOf(environment).get(hazard.tool);
  if (!tool) return yield* mustBeTool(["tool"], environment, hazard.tool);
  // Any text here switches the check off, and `accepted: false` means the opposite.
  if (hazard.accepted !== undefined && /^\s*(true|false|yes|no|on|off|none|null|0|1)?\s*$/i.test(hazard.accepted)) {
    const hint = "Write why you can live with this hazard, or remove the key.";
    yield { path: ["accepted"], cause: `"accepted" takes a reason, not "${hazard.accepted}".`, hint };
  }
  yield* hazardKindOf(hazard).problems?.(hazard, tool, environment) ?? [];
}
