import { isAbsolute, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { describeHazard } from "../../../hazards/hazards.js";
import type { System } from "../../../policy/load.js";
import { isExposed } from "../../../runs/verdicts.js";
import { toSafeLine } from "../../../support/text.js";
import { VERSION } from "../../../support/version.js";
import type { Hazard, Severity } from "../../../system/environment.js";
import type { Place } from "../../../system/files/problems.js";
import type { Check, CheckedHazard } from "../check.js";
import { witnessLines } from "./verdicts.js";

/** The scale on which code scanning ranks security findings. */
const SECURITY_SEVERITY: Record<Severity, string> = { low: "2.0", medium: "5.5", high: "8.0", critical: "9.5" };

/** SARIF 2.1.0: a rule for each hazard, and a result for each one that is exposed or got worse. */
export function toSarif(system: System, { hazards }: Check): object {
  const rules = hazards.map(({ hazard }) => ({
    id: hazard.id,
    shortDescription: { text: plain(describeHazard(hazard)) },
    properties: { tags: ["security", hazard.kind], "security-severity": SECURITY_SEVERITY[hazard.severity] },
  }));
  const results = hazards.flatMap((checked, ruleIndex) => {
    if (!isExposed(checked) && !checked.isWorse) return [];
    const { hazard, fails, was, isWorse, verdict, agentsNeeded } = checked;
    const [place, ...related] = placesOf(system, hazard);
    return {
      ruleId: hazard.id,
      ruleIndex,
      level: fails ? "error" : hazard.accepted === undefined ? "warning" : "note",
      message: { text: messageLines(checked).map(plain).join("\n") },
      locations: [place],
      relatedLocations: related.map((location, id) => ({ id, ...location })),
      partialFingerprints: { "mamaHazard/v1": `${system.environment.name}/${hazard.id}` },
      ...(was && { baselineState: isWorse ? "new" : "unchanged" }),
      ...(hazard.accepted !== undefined && {
        suppressions: [{ kind: "inSource", justification: toSafeLine(hazard.accepted) }],
      }),
      properties: { verdict, agentsNeeded },
    };
  });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "mama", version: VERSION, rules } }, results }],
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
function placesOf({ environment, design, locate }: System, { id, tool, derived }: Hazard): object[] {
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

function location({ file, line }: Place): object {
  const parts = relative(".", file).split(sep);
  const isOutside = parts[0] === ".." || isAbsolute(relative(".", file));
  const uri = isOutside ? pathToFileURL(resolve(file)).href : parts.map(encodeURIComponent).join("/");
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } };
}
