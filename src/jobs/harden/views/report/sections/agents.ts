import { count } from "../../../../../support/text.js";
import {
  badge,
  type Content,
  code,
  details,
  LINE_BREAK,
  list,
  note,
  type Section,
  small,
  table,
} from "../../../../../ui/report/document.js";
import {
  type AgentProfile,
  agentComparisons,
  hazardGroups,
  NO_HAZARD,
  NO_RISKS,
  NO_SECRET,
  NO_TURN,
  outsiderText,
  RISKS_NOTE,
  RISKS_TITLE,
} from "../../team/risks.js";
import type { ReportData } from "../data/report-data.js";

const HEAD = ["Agent", "", "Holds", "May learn", "An outsider's text", "Hazards that it could cause"];
/** A longer list is folded. */
const MAX_SHOWN = 4;

export function agentsSection({ view: { result } }: ReportData): Section {
  const rows = (result ? agentComparisons(result) : []).flatMap(({ agent, tag, profiles }) =>
    profiles.map((profile, index) => [
      index === 0 && [code(agent), tag && [" ", badge(tag)]],
      profile.when,
      ...cellsOf(profile),
    ]),
  );
  const body = rows.length > 0 ? [note(RISKS_NOTE), table(HEAD, rows)] : note(NO_RISKS);
  return { id: "agents", title: RISKS_TITLE, body };
}

function cellsOf({ tools, risk }: AgentProfile): Content[] {
  const holds = names(tools, "tool") || "no tool";
  if (!risk) return [holds, "–", "–", NO_TURN];
  const groups = hazardGroups(risk).map(({ title, hazards }) => {
    const items = hazards.map(({ id, isThroughOthers }) => [code(id), isThroughOthers && small(" (through others)")]);
    return details(title, list(items), { isOpen: items.length <= MAX_SHOWN });
  });
  return [
    holds,
    names(risk.secrets, "secret") || NO_SECRET,
    outsiderText(risk),
    groups.length > 0 ? groups : NO_HAZARD,
  ];
}

function names(all: readonly string[], noun: string): Content {
  if (all.length > MAX_SHOWN) return details(count(all.length, noun), list(all.map((name) => code(name))));
  return all.length > 0 && all.map((name, index) => [index > 0 && LINE_BREAK, code(name)]);
}
