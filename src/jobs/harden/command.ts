import { newFolderFor } from "../../cli-kit/folders.js";
import type { Io } from "../../cli-kit/io.js";
import { openAndWarn } from "../../cli-kit/open-system.js";
import { showEstimate } from "../../cli-kit/show-estimate.js";
import { type DisplayFlags, showRun } from "../../cli-kit/show-run.js";
import { recordInto } from "../../runs/archive/recorded-run.js";
import { readFindings } from "../../runs/findings/file.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import { estimate } from "./estimate.js";
import { HARDEN } from "./harden.js";
import { HARDEN_VIEWS } from "./views/views.js";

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
  return showRun(HARDEN_VIEWS, folder, { json, plain }, io, (hooks) => recordInto(folder, HARDEN, order, hooks));
}
