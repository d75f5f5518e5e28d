import { join } from "node:path";
import { FILES } from "../../../../../runs/archive/archive.js";
import { command } from "../../../../../support/command.js";
import { commandsOn, givenFlags } from "../../../../../ui/report/common/commands.js";
import type { SuggestedCommand } from "../../../../../ui/report/document.js";
import { checkCommand } from "../../check-command.js";
import { HARDEN_FLAGGED } from "../../flagged.js";
import type { ReportData } from "./report-data.js";

export function commandsFor(report: ReportData): SuggestedCommand[] {
  const { folder, view } = report;
  const check = checkCommand(view, join(folder, FILES.design));
  const findings = givenFlags(folder, "--findings");
  const own: SuggestedCommand[] = [["Prove the verdicts again, with no model.", check]];
  if (report.changes.length > 0) own.push(["Keep, reject or edit each change.", command(["mama", "review", folder])]);
  return commandsOn(HARDEN_FLAGGED, report, view.result ? own : [], findings);
}
