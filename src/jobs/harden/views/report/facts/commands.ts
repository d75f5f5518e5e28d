import { join } from "node:path";
import { FILES } from "../../../../../runs/archive/archive.js";
import { command } from "../../../../../support/command.js";
import { commandsOn, givenFlags, type Step } from "../../../../../ui/report/common/commands.js";
import type { Report } from "./report.js";

export function commandsFor(report: Report): Step[] {
  const { folder, view, start } = report;
  const { source, settings } = start;
  const epsilon = settings.epsilon > 1 ? ["--epsilon", String(settings.epsilon)] : [];
  const check = command(["mama", "check", source.system, "--design", join(folder, FILES.design), ...epsilon]);
  const findings = givenFlags(folder, "--findings");
  const own: Step[] = [["Prove the verdicts again, with no model.", check]];
  if (report.changes.length > 0) own.push(["Keep, reject or edit each change.", command(["mama", "review", folder])]);
  return commandsOn(report, view.result ? own : [], findings);
}
