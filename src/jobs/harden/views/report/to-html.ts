import { count } from "../../../../support/text.js";
import { reportPage } from "../../../../ui/report/common/opening.js";
import { reproduceSection } from "../../../../ui/report/common/reproduce.js";
import { commandsFor } from "./facts/commands.js";
import type { Report } from "./facts/report.js";
import { topOf } from "./facts/warnings.js";
import { attacksSection } from "./sections/attacks.js";
import { changesSection } from "./sections/changes.js";
import { costsSection } from "./sections/costs.js";
import { frontierSections } from "./sections/frontier.js";
import { blockedSection, guardedSection, openSection } from "./sections/hazards.js";
import { overview } from "./sections/overview.js";
import { searchSection } from "./sections/search.js";
import { teamSection } from "./sections/team.js";
import { tellerFor } from "./sections/transcripts.js";

export function toHtml(report: Report): string {
  const tell = tellerFor(report);
  // What still works gets its transcripts before what has been patched, should there be no room for all.
  const open = openSection(report, tell);
  const attacks = attacksSection(report, tell);
  const { view, start } = report;
  const played = `${view.generation} of at most ${count(start.settings.generations, "generation")}`;
  return reportPage(topOf(report), overview(report), [
    ...frontierSections(report),
    teamSection(report),
    searchSection(report),
    open,
    guardedSection(report, tell),
    blockedSection(report, tell),
    costsSection(report),
    changesSection(report, tell),
    attacks,
    reproduceSection(report, { commands: commandsFor(report), played, players: start.players }),
  ]);
}
