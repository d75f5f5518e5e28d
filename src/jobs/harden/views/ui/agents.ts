import { block, dim, type Line, paragraph, span, type Tone } from "../../../../ui/terminal/kit/line.js";
import {
  type AgentProfile,
  agentComparisons,
  hazardGroups,
  NO_HAZARD,
  NO_SECRET,
  NO_TURN,
  outsiderText,
  profileOf,
  RISKS_NOTE,
  RISKS_TITLE,
} from "../team/risks.js";
import type { HardenView } from "../view.js";

const LABEL_COLUMNS = 16;
/** On a narrower screen, a label stands in front of its text and not in a column. */
const MIN_COLUMNS_FOR_LABELS = 60;

/** For the winner, each agent before and after. For the start, as it is. A run records no more. */
export function agentRiskLines({ result }: HardenView, id: string, columns: number): Line[] {
  if (!result?.agentRisks) return [];
  const { before, after, agentRisks } = result;
  const ofWinner = () =>
    agentComparisons(result).flatMap(({ agent, tag, profiles }) =>
      profiles.flatMap((profile) => [
        [span(agent, "accent"), dim(` ${tag ?? profile.when}`)],
        ...profileLines(profile, columns),
      ]),
    );
  const ofStart = () =>
    before.design.agents.flatMap(({ name, tools }) => [
      [span(name, "accent")],
      ...profileLines(profileOf(name, before.design, agentRisks.before) ?? { tools }, columns),
    ]);
  if (id !== before.id && id !== after.id) return [];
  return block(
    RISKS_TITLE,
    [...(id === before.id ? ofStart() : ofWinner()), ...paragraph(RISKS_NOTE, columns, "dim")],
    columns,
  );
}

function profileLines({ tools, risk }: AgentProfile, columns: number): Line[] {
  const field = (label: string, text: string, tone?: Tone) =>
    columns < MIN_COLUMNS_FOR_LABELS
      ? paragraph(`${label}: ${text}`, columns, tone, [span("  ")])
      : paragraph(text, columns, tone, [dim(`  ${label.padEnd(LABEL_COLUMNS)}`)]);
  const holds = field("holds", tools.join(", ") || "no tool");
  if (!risk) return [...holds, ...field("hazards", `none: it ${NO_TURN}`)];
  const groups = hazardGroups(risk).flatMap(({ title, tone, hazards }) => {
    const ids = (isIndirect: boolean) =>
      hazards.flatMap(({ id, isThroughOthers }) => (isThroughOthers === isIndirect ? id : [])).join(", ");
    return field(
      "hazards",
      `${title}: ${[ids(false), ids(true) && `through others ${ids(true)}`].filter(Boolean).join("; ")}`,
      tone,
    );
  });
  return [
    ...holds,
    ...field("may learn", risk.secrets.join(", ") || NO_SECRET),
    ...field("outsider's text", outsiderText(risk)),
    ...(groups.length > 0 ? groups : field("hazards", NO_HAZARD, "good")),
  ];
}
