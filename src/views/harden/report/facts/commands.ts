import { join } from "node:path";
import { FILES } from "../../../../game/archive.js";
import { command } from "../../../../support/command.js";
import { commandsOn, type Step } from "../../../report/common/commands.js";
import type { Report } from "./report.js";

export function commandsFor(report: Report): Step[] {
  const { folder, view, start, before } = report;
  const { source, settings } = start;
  const epsilon = settings.epsilon > 1 ? ["--epsilon", String(settings.epsilon)] : [];
  const check = command(["mama", "check", source.system, "--design", join(folder, FILES.design), ...epsilon]);
  // The archive keeps the findings, and not where they came from.
  const findings = before.scores?.findings ? ["--findings", "YOUR_FINDINGS"] : [];
  return commandsOn(report, view.result ? [["Prove the verdicts again, with no model.", check]] : [], findings);
}
