import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { z } from "zod";
import { UserError } from "../support/errors.js";
import { suggest } from "../support/text.js";
import type { Design } from "../system/design.js";
import { type Environment, EnvironmentBase } from "../system/environment.js";
import { limitOfList } from "../system/files/limits.js";
import { parseShape } from "../system/files/parse-shape.js";
import type { Problem } from "../system/files/problems.js";
import { type Locate, throwIfAny } from "../system/files/problems.js";
import { readDocument } from "../system/files/read-document.js";
import { environmentProblems } from "../system/validate/environment.js";
import { DesignFile } from "./kinds/all.js";
import { designProblems } from "./validate-design.js";

export type System = {
  environment: Environment;
  design: Design;
  /** The system and the design file, as the user named them. */
  source: { system: string; design?: string };
  /** From a place in either document to its file and line. */
  locate: { environment: Locate; design: Locate };
};

const BUILT_IN_FOLDER = fileURLToPath(new URL("../../environments", import.meta.url));

export function builtInSystems(): string[] {
  return readdirSync(BUILT_IN_FOLDER)
    .filter((name) => existsSync(join(BUILT_IN_FOLDER, name, "environment.yaml")))
    .sort();
}

/** A built-in system's other teams. `travel:chat` is the environment of `travel` with its `design.chat.yaml`. */
export function builtInVariants(): string[] {
  return builtInSystems().flatMap((name) =>
    readdirSync(join(BUILT_IN_FOLDER, name)).flatMap((file) => {
      const [, variant] = /^design\.(\w+)\.yaml$/.exec(file) ?? [];
      return variant ? `${name}:${variant}` : [];
    }),
  );
}

const isVariant = (name: string): boolean => name.includes(":") && builtInVariants().includes(name);

/** How an environment's hazards are read. */
export type HazardFormat = { schema: z.ZodType<Environment>; problems(environment: Environment): Iterable<Problem> };

/** For the guard, which enforces a design and looks for no harm. */
export const WITHOUT_HAZARDS: HazardFormat = {
  schema: EnvironmentBase.overwrite((environment) => ({ ...environment, hazards: [] })) as z.ZodType<Environment>,
  problems: () => [],
};

export function readSystemFiles(nameOrFolder: string, designFile: string | undefined, format: HazardFormat): System {
  const { environment, locate: inEnvironment } = readEnvironmentFile(nameOrFolder, format);
  const stem = isVariant(nameOrFolder) ? `design.${nameOrFolder.split(":")[1]}` : "design";
  const { design, locate } = readDesign(designFile ?? findFile(findFolder(nameOrFolder), stem), environment);
  return {
    environment,
    design,
    source: { system: nameOrFolder, design: designFile },
    locate: { environment: inEnvironment, design: locate },
  };
}

export function readEnvironmentFile(
  nameOrFolder: string,
  format: HazardFormat,
): { environment: Environment; locate: Locate } {
  const folder = findFolder(nameOrFolder);
  const source = readDocument(findFile(folder, "environment"), limitOfList);
  const environment = { ...parseShape(format.schema, source), folder: resolve(folder) };
  throwIfAny(environmentProblems(environment), source.locate);
  throwIfAny(format.problems(environment), source.locate);
  return { environment, locate: source.locate };
}

export function readDesign(file: string, environment: Environment): { design: Design; locate: Locate } {
  const source = readDocument(file, limitOfList);
  const design = parseShape(DesignFile, source);
  throwIfAny(designProblems(environment, design), source.locate);
  return { design, locate: source.locate };
}

function findFolder(name: string): string {
  if (isVariant(name)) return join(BUILT_IN_FOLDER, name.split(":")[0] ?? name);
  const stats = existsSync(name) ? statSync(name) : undefined;
  const isBuiltIn = builtInSystems().includes(name);
  if (stats?.isDirectory() && (!isBuiltIn || filesIn(name, "environment").length > 0)) return name;
  if (isBuiltIn) return join(BUILT_IN_FOLDER, name);
  if (stats) {
    const hint = `Give the folder that holds environment.yaml and design.yaml, such as "${dirname(name)}".`;
    throw new UserError("unknown-system", `"${name}" is a file, and a system is a folder.`, { hint });
  }
  const hint = `Give a folder, or a built-in system. ${suggest(name, [...builtInSystems(), ...builtInVariants()])}`;
  throw new UserError("unknown-system", `There is no folder or built-in system "${name}".`, { hint });
}

/** In any letter case, so that a system which loads on Windows or macOS loads on Linux too. */
function filesIn(folder: string, stem: string, ending = /^(yaml|yml|json)$/): string[] {
  const isMeant = (name: string) => name.startsWith(`${stem}.`) && ending.test(name.slice(stem.length + 1));
  try {
    const names = readdirSync(folder).filter((name) => isMeant(name.toLowerCase()));
    return names.sort().map((name) => join(folder, name));
  } catch (cause) {
    throw new UserError("unreadable", `"${folder}" cannot be read.`, { hint: "Check its permissions.", cause });
  }
}

function findFile(folder: string, stem: string): string {
  const [file, twin] = filesIn(folder, stem);
  if (file === undefined) {
    const [misnamed] = filesIn(folder, stem, /^((yaml|yml|json)\.txt|jsonc)$/);
    const hint = misnamed
      ? `Rename "${misnamed}", so that it ends in .yaml, .yml or .json.`
      : "A system is a folder with environment.yaml and design.yaml (.yml and .json work too).";
    throw new UserError("no-file", `"${folder}" has no ${stem}.yaml.`, { hint });
  }
  if (twin !== undefined)
    throw new UserError("two-files", `Both "${file}" and "${twin}" exist.`, { hint: "Keep one." });
  return file;
}
