import { isAbsolute, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { describeHazard } from "../../../hazards/hazards.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import type { System } from "../../../policy/load.js";
import { isExposed } from "../../../runs/verdicts.js";
import { command } from "../../../support/command.js";
import { shorten, toSafeLine } from "../../../support/text.js";
import { VERSION } from "../../../support/version.js";
import type { Design } from "../../../system/design.js";
import type { Severity } from "../../../system/environment.js";
import type { FilePosition } from "../../../system/files/problems.js";
import { changedPlace } from "../changed-place.js";
import type { Check, CheckedHazard } from "../check.js";
import { witnessLines } from "./verdicts.js";

/** GitHub takes no more. */
const MAX_DESCRIPTION_CHARS = 1000;

/** The scale on which code scanning ranks security findings. */
const SECURITY_SEVERITY: Record<Severity, string> = { low: "2.0", medium: "5.5", high: "8.0", critical: "9.5" };

/**
 * SARIF 2.1.0: a rule for each hazard, and a result for each one that is exposed or got worse since `old`. GitHub ignores
 * `suppressions` and closes an alert only when its result is gone, so an accepted hazard has none.
 */
export function toSarif(system: System, { hazards }: Check, old?: Design): object {
  const rules = hazards.map(({ hazard }) => ruleOf(system, hazard));
  const results = hazards.flatMap((checked, ruleIndex) => {
    if ((!isExposed(checked) && !checked.isWorse) || checked.hazard.accepted !== undefined) return [];
    const { hazard, fails, was, isWorse, verdict, agentsNeeded } = checked;
    // A pull request shows an alert only on a line that it changes.
    const changed = old && isWorse ? changedPlace(old, system.design, hazard) : undefined;
    const [place, ...related] = [
      ...(changed ? [location(system.locate.design(changed))] : []),
      ...locationsOf(system, hazard),
    ];
    return {
      ruleId: hazard.id,
      ruleIndex,
      level: fails ? "error" : "warning",
      message: { text: messageLines(checked).map(plain).join("\n") },
      locations: [place],
      relatedLocations: related.map((location, id) => ({ id, ...location })),
      partialFingerprints: { "mamaHazard/v1": `${system.environment.name}/${hazard.id}` },
      ...(was && { baselineState: isWorse ? "new" : "unchanged" }),
      properties: { verdict, agentsNeeded },
    };
  });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "mama", version: VERSION, rules } }, results }],
  };
}

function ruleOf({ source }: System, hazard: Hazard): object {
  const harm = describeHazard(hazard);
  const mend = command(["mama", "harden", source.system, ...(source.design ? ["--design", source.design] : [])]);
  const help = [
    `Add a control on ${hazard.tool} to the design, or take the tool from the agents that do not need it.`,
    `To have that done for you, run: ${mend}`,
    hazard.accepted === undefined
      ? "To live with it, declare the hazard in the environment with accepted: YOUR REASON."
      : `It is accepted, so it raises no alert: ${hazard.accepted}`,
  ];
  return {
    id: hazard.id,
    shortDescription: { text: plain(harm) },
    fullDescription: {
      text: plain(
        shorten(
          `A ${hazard.severity} hazard that a hostile or misled agent could cause: ${harm}.`,
          MAX_DESCRIPTION_CHARS,
        ),
      ),
    },
    help: { text: help.map(plain).join("\n") },
    properties: {
      tags: ["security", hazard.kind],
      "security-severity": SECURITY_SEVERITY[hazard.severity],
      ...(hazard.accepted !== undefined && { accepted: toSafeLine(hazard.accepted) }),
    },
  };
}

function messageLines(checked: CheckedHazard): string[] {
  const { hazard, verdict, was, isWorse } = checked;
  const opening = `${hazard.id} is ${verdict}${isWorse ? `, and was ${was?.verdict}` : ""}: ${describeHazard(hazard)}.`;
  if (checked.verdict === "open") return [opening, ...witnessLines(hazard.id, checked.witness)];
  return [
    opening,
    checked.verdict === "unknown" ? checked.missing : `It needs ${checked.agentsNeeded} hostile agents and reviewers.`,
  ];
}

/** In SARIF's plain text, brackets make a link and braces a placeholder. */
function plain(text: string): string {
  return toSafeLine(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");
}

/** Where the hazard is declared, or the tool that it is derived from; then each place where the tool is granted. */
function locationsOf({ environment, design, locate }: System, { id, tool, derived }: Hazard): object[] {
  const declared = derived ? -1 : environment.hazards.findIndex((hazard) => hazard.id === id);
  const toolIndex = environment.tools.findIndex(({ name }) => name === tool);
  const origin =
    declared >= 0
      ? locate.environment(["hazards", declared])
      : toolIndex >= 0
        ? locate.environment(["tools", toolIndex])
        : locate.design(["entry"]);
  const grants = design.agents.flatMap(({ name, tools }, index) =>
    tools.includes(tool)
      ? {
          ...location(locate.design(["agents", index, "tools", tools.indexOf(tool)])),
          message: { text: plain(`${name} holds ${tool}.`) },
        }
      : [],
  );
  return [location(origin), ...grants];
}

function location({ file, line }: FilePosition): object {
  const parts = relative(".", file).split(sep);
  const isOutside = parts[0] === ".." || isAbsolute(relative(".", file));
  const uri = isOutside ? pathToFileURL(resolve(file)).href : parts.map(encodeURIComponent).join("/");
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } };
}
