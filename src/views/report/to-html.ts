import { shorten } from "../../support/text.js";
import type { Report } from "./facts/report.js";
import { standingOf } from "./facts/warnings.js";
import { page } from "./page/page.js";
import { attacksSection } from "./sections/attacks.js";
import { changesSection } from "./sections/changes.js";
import { costsSection } from "./sections/costs.js";
import { blockedSection, guardedSection, openSection } from "./sections/hazards.js";
import { overview } from "./sections/overview.js";
import { reproduceSection } from "./sections/reproduce.js";
import { searchSection } from "./sections/search.js";
import { teamSection } from "./sections/team.js";
import { tellerFor } from "./sections/transcripts.js";
import { REPORT_STYLES } from "./styles.js";

export function toHtml(report: Report): string {
  const tell = tellerFor(report);
  // What still works gets its transcripts before what has been patched, should there be no room for all.
  const open = openSection(report, tell);
  const attacks = attacksSection(report, tell);
  return page({
    title: `${shorten(report.start.environment.name, 120)}: ${standingOf(report)?.title ?? "Hardening report"}`,
    styles: REPORT_STYLES,
    header: overview(report),
    sections: [
      teamSection(report),
      searchSection(report),
      open,
      guardedSection(report, tell),
      blockedSection(report, tell),
      costsSection(report),
      changesSection(report, tell),
      attacks,
      reproduceSection(report),
    ],
  });
}
