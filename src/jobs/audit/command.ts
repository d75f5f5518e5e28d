import { newFolderFor } from "../../cli-kit/folders.js";
import type { Io } from "../../cli-kit/io.js";
import { openAndWarn } from "../../cli-kit/open-system.js";
import { showEstimate } from "../../cli-kit/show-estimate.js";
import { type DisplayFlags, showRun } from "../../cli-kit/show-run.js";
import { recordInto } from "../../runs/archive/recorded-run.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import { AUDIT } from "./audit.js";
import { estimateAudit } from "./estimate.js";
import { readSuite } from "./suite/read.js";
import { AUDIT_VIEWS } from "./views/views.js";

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
  return showRun(AUDIT_VIEWS, folder, { json, plain }, io, (hooks) => recordInto(folder, AUDIT, order, hooks));
}
