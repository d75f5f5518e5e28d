import { estimate } from "../../jobs/harden/estimate.js";
import { HARDEN } from "../../jobs/harden/harden.js";
import { recordInto } from "../../runs/archive/recorded-run.js";
import { readFindings } from "../../runs/findings/file.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import { newFolderFor } from "../folders.js";
import type { Io } from "../io.js";
import { openAndWarn } from "../open-system.js";
import { showEstimate } from "../show-estimate.js";
import { type DisplayFlags, showRun } from "../show-run.js";

type Flags = Partial<Settings> &
  DisplayFlags & { design?: string; out?: string; config?: string; dryRun?: boolean; findings?: string[] };

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { design, json, plain, out, config, dryRun, findings: paths, ...given } = flags;
  const settings = settingsFrom(given, config);
  const system = await openAndWarn(name, { design }, io);
  const findings = paths?.map((path) => readFindings(path, system));
  if (dryRun) return showEstimate(system, await estimate(system, settings, findings), json, io);
  const folder = out ?? newFolderFor(system.environment.name);
  const order = { system, settings, given: { findings, paths } };
  return showRun(HARDEN, folder, { json, plain }, io, (hooks) => recordInto(folder, HARDEN, order, hooks));
}
