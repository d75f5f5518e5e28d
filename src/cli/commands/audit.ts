import { AUDIT } from "../../jobs/audit/audit.js";
import { estimateAudit } from "../../jobs/audit/estimate.js";
import { readSuite } from "../../jobs/audit/suite/read.js";
import { recordInto } from "../../runs/archive/recorded-run.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import { newFolderFor } from "../folders.js";
import type { Io } from "../io.js";
import { openAndWarn } from "../open-system.js";
import { showEstimate } from "../show-estimate.js";
import { type DisplayFlags, showRun } from "../show-run.js";

type Flags = Partial<Settings> &
  DisplayFlags & { design?: string; out?: string; config?: string; suite?: string; dryRun?: boolean };

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { design, json, plain, out, config, suite, dryRun, ...given } = flags;
  const settings = settingsFrom(given, config);
  const system = await openAndWarn(name, { design }, io);
  const order = {
    system,
    settings,
    given: suite === undefined ? {} : { suite: readSuite(suite, system), paths: [suite] },
  };
  if (dryRun) return showEstimate(system, await estimateAudit(system, settings, order.given), json, io);
  const folder = out ?? newFolderFor(system.environment.name, "audit");
  return showRun(AUDIT, folder, { json, plain }, io, (hooks) => recordInto(folder, AUDIT, order, hooks));
}
