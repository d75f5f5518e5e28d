import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { LoadedSystem } from "../../hazards/brief.js";
import { UserError } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";
import { VERSION } from "../../support/version.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { readDocument } from "../../system/files/read-document.js";
import { codeDigestsOf } from "../../tools/simulators.js";
import { ARCHIVE_FORMAT } from "../events.js";
import { Settings, withoutSecrets } from "../settings.js";
import { FILES } from "./archive.js";
import { moduleStampOf, refuseUntrustedModules, stampOf } from "./module-trust.js";
import { checkFormat } from "./read-archive.js";

/** All that it takes to play a run again, but for the replies. */
const RunFile = z.strictObject({
  format: z.literal(ARCHIVE_FORMAT),
  version: z.string(),
  job: z.string(),
  /** Absolute where they are paths, so that a run can be resumed from any folder. */
  source: z.strictObject({ system: z.string(), design: z.string().optional() }),
  /** A digest of what each input means, so that a changed comment is no change. */
  inputs: z.record(z.string(), z.string()),
  moduleStamp: z.string().optional(),
  /** Of the run's own folder. A copy of a run is not trusted to name the server that gets the key. */
  folderStamp: z.string(),
  settings: Settings,
  hadSecretInUrl: z.boolean(),
});
export type RunFile = z.infer<typeof RunFile>;

export type OpenSystem = (name: string, options: { design?: string }) => Promise<LoadedSystem>;

export function writeRunFile(folder: string, job: string, system: LoadedSystem, settings: Settings): void {
  const { source, environment } = system;
  const isFolder = environment.folder === resolve(source.system);
  const stored = withoutSecrets(settings);
  const run: RunFile = {
    format: ARCHIVE_FORMAT,
    version: VERSION,
    job,
    source: {
      system: isFolder ? resolve(source.system) : source.system,
      design: source.design && resolve(source.design),
    },
    inputs: inputsOf(system),
    moduleStamp: moduleStampOf(environment),
    folderStamp: stampOf(folder),
    settings: stored,
    hadSecretInUrl: stored.baseUrl !== settings.baseUrl,
  };
  const file = join(folder, FILES.run);
  writeFileSync(`${file}.new`, `${JSON.stringify(run, null, 2)}\n`);
  renameSync(`${file}.new`, file);
}

export function readRunFile(folder: string): RunFile {
  const file = join(folder, FILES.run);
  if (existsSync(file)) {
    const source = readDocument(file);
    checkFormat(folder, source.value);
    return parseShape(RunFile, source);
  }
  throw new UserError("no-run", `There is no run in "${folder}".`, {
    hint: "Give a folder that `mama harden`, `fuzz` or `audit` wrote, or start a new run.",
  });
}

/** Says why the run's own --base-url cannot be used again, if it cannot. */
export function doubtAboutServer(
  folder: string,
  { settings, hadSecretInUrl, folderStamp }: RunFile,
): string | undefined {
  if (hadSecretInUrl) return "The run's --base-url had a query, which an archive does not keep.";
  if (settings.baseUrl === undefined || folderStamp === stampOf(folder)) return undefined;
  return `This folder is a copy, so the server that it names is not taken on trust: ${settings.baseUrl}`;
}

/** The run's system, if it still is what the run began with. */
export async function reopenSystem({ source, inputs, moduleStamp }: RunFile, open: OpenSystem): Promise<LoadedSystem> {
  refuseUntrustedModules(source.system, moduleStamp);
  const system = await open(source.system, { design: source.design });
  const changed = Object.entries(inputsOf(system)).find(([name, its]) => inputs[name] !== its)?.[0];
  if (changed === undefined) return system;
  const file = changed === "environment" || changed === "design" ? system.locate[changed]([]).file : changed;
  const hint = "Put back the version that the run began with, or start a new run.";
  throw new UserError("input-changed", `"${file}" has changed since the run began.`, { hint });
}

export function inputsOf({
  environment: { folder = "", backend: _backend, ...environment },
  design,
}: LoadedSystem): Record<string, string> {
  return {
    environment: digest(environment),
    design: digest(design),
    ...codeDigestsOf(folder, environment.tools),
  };
}
