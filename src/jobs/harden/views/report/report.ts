import { count } from "../../../../support/text.js";
import { reproduceSection } from "../../../../ui/report/common/reproduce.js";
import type { Report } from "../../../../ui/report/document.js";
import type { HardenView } from "../view.js";
import { lastGenerationOf } from "../view.js";
import { commandsFor } from "./data/commands.js";
import { headerOf } from "./data/header.js";
import { readReportData } from "./data/report-data.js";
import { agentsSection } from "./sections/agents.js";
import { attacksSection } from "./sections/attacks.js";
import { changesSection } from "./sections/changes.js";
import { costsSection } from "./sections/costs.js";
import { frontierSections } from "./sections/frontier.js";
import { blockedSection, guardedSection, openSection } from "./sections/hazards.js";
import { overview } from "./sections/overview.js";
import { searchSection } from "./sections/search.js";
import { teamSection } from "./sections/team.js";
import { attackTranscriptsFor } from "./sections/transcripts.js";

export function hardenReport(folder: string, view?: HardenView): Report {
  const data = readReportData(folder, view);
  const transcripts = attackTranscriptsFor(data);
  // What still works gets its transcripts before what has been patched, should there be no room for all.
  const open = openSection(data, transcripts);
  const attacks = attacksSection(data, transcripts);
  const { start } = data;
  const played = `${data.view.generation} of at most ${count(lastGenerationOf(data.view), "generation")}`;
  const sections = [
    ...frontierSections(data),
    teamSection(data),
    agentsSection(data),
    searchSection(data),
    open,
    guardedSection(data, transcripts),
    blockedSection(data, transcripts),
    costsSection(data),
    changesSection(data, transcripts),
    attacks,
    reproduceSection(data, { suggested: commandsFor(data), played, players: start.players }),
  ];
  return { ...headerOf(data), overview: overview(data), sections };
}
