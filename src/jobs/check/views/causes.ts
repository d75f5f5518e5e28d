import { worstFirst } from "../../../hazards/hazards.js";
import { harmOf } from "../../../hazards/kinds/all.js";
import { liesInPlaces } from "../../../hazards/leaks.js";
import { isExposed } from "../../../runs/verdicts.js";
import { groupBy, unique } from "../../../support/collections.js";
import { shorten } from "../../../support/text.js";
import type { Environment, Severity } from "../../../system/environment.js";
import type { CheckedHazard } from "../check.js";

/** The hazards that are open or unknown for one reason, worst first. `where` names their tools or arguments. */
export type Cause = { text: string; severity: Severity; found: CheckedHazard[]; where: string[]; isBypass: boolean };

/** Worst first. Of two as severe, that with a played attack leads, and then that with more hazards. */
export function causesOf(environment: Environment, hazards: readonly CheckedHazard[]): Cause[] {
  const exposed = worstFirst(hazards.filter(isExposed).map((one) => ({ one, severity: one.hazard.severity })));
  const causes = [...groupBy(exposed, ({ one }) => causeOf(environment, one))].map(([text, its]): Cause => {
    const found = its.map(({ one }) => one);
    const where = found.map(({ hazard }) =>
      "arg" in hazard && hazard.arg ? `${hazard.tool}.${hazard.arg}` : hazard.tool,
    );
    return {
      text,
      severity: its[0]?.severity ?? "low",
      found,
      where: unique(where),
      isBypass: found.some((one) => "atGate" in one),
    };
  });
  const played = ({ found }: Cause) => Number(found.some(({ verdict }) => verdict === "open"));
  const ordered = worstFirst(causes.sort((a, b) => played(b) - played(a) || b.found.length - a.found.length));
  // With --against or --fail-on, what fails the check is what the reader came for.
  return ordered.sort(
    (a, b) => Number(b.found.some(({ fails }) => fails)) - Number(a.found.some(({ fails }) => fails)),
  );
}

function causeOf(environment: Environment, checked: CheckedHazard): string {
  const { hazard } = checked;
  if (hazard.accepted !== undefined) return "You have accepted these";
  if ("atGate" in checked) return "The gate holds these, but a shell is another way";
  const harm = harmOf(hazard);
  switch (harm.is) {
    case "outside": {
      const { commands, hosts, statements, tables, under, notPaths } = harm.conditions;
      if (commands) return "A shell can run other commands";
      if (hosts) return "A URL can lead to another host";
      if (statements ?? tables) return "SQL can do more, or touch other tables";
      return (under ?? notPaths)
        ? "A path can leave the project, or reach a secret"
        : "An argument can break its conditions";
    }
    case "secret":
      if (liesInPlaces(environment, harm.from)) return "A secret file can be read, and passed on";
      return hazard.derived ? "Private data can be read, and passed on" : `${shorten(harm.from, 40)} can be passed on`;
    case "value":
      return harm.isTarget ? "A call can go to someone or something unknown" : "A text can be harmful";
    case "unplanned":
      return "A call that no task needs can be made";
    case "calls":
      return "A tool can be called too often";
    case "total":
    case "range":
      return "An amount can be out of bounds";
    case "foreign":
      return "Another user's record can be reached";
    case "rule":
      return "A business rule can be broken";
  }
}
