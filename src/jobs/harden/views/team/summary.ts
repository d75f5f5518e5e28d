import type { HardenResult } from "../../../../runs/records.js";
import { count, shorten } from "../../../../support/text.js";
import { section, table, WRAP_COLUMNS, wrap } from "../../../../ui/format.js";
import { clip, textOf } from "../../../../ui/terminal/kit/line.js";
import { agentComparisons, hazardGroups, NO_HAZARD, NO_TURN, outsiderText, RISKS_TITLE } from "./risks.js";
import { TREE_KEY, treeLines } from "./tree.js";

const MAX_TOOLS = 8;
const MAX_LINES = 40;

/** The winner's team, with what differs from the start. */
export function teamLines({ before, after }: HardenResult): string[] {
  const tree = treeLines(after.design, { columns: WRAP_COLUMNS, earlier: before.design, mostTools: MAX_TOOLS });
  const lines = clip(tree, MAX_LINES).map((line) => textOf(line).trimEnd());
  return section("The team", [...lines, ...wrap(TREE_KEY)]);
}

const MAX_AGENTS = 8;

/** Each agent before and after, in counts. */
export function riskLines(result: HardenResult): string[] {
  const all = agentComparisons(result);
  const rows = all.slice(0, MAX_AGENTS).flatMap(({ agent, tag, profiles }) =>
    profiles.map(({ when, tools, risk }, index) => [
      index === 0 ? shorten(agent, 28) : "",
      tag ?? when,
      String(tools.length),
      ...(risk
        ? [
            String(risk.secrets.length),
            outsiderText(risk),
            hazardGroups(risk)
              .map(({ title }) => title)
              .join(", ") || NO_HAZARD,
          ]
        : ["-", "-", NO_TURN]),
    ]),
  );
  if (rows.length === 0) return [];
  const more = all.length > MAX_AGENTS ? `And ${count(all.length - MAX_AGENTS, "more agent")}. ` : "";
  return section(RISKS_TITLE, [
    ...table([["", "", "tools", "secrets", "outsider's text", "hazards"], ...rows]),
    ...wrap(`${more}Secrets and hazards are those that no proof rules out. The report names them.`),
  ]);
}
