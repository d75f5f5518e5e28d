import { storyOf } from "../episode/story.js";
import type { AgentView, Check, Finding } from "../proof/check.js";
import type { Witness } from "../proof/search.js";
import { VERDICTS, type Verdict } from "../proof/verdicts.js";
import { describeHazard } from "../scoring/hazards.js";
import { unique } from "../support/collections.js";
import { count, listOf } from "../support/text.js";
import { weightOf } from "../system/environment.js";
import type { System } from "../system/load.js";
import { command, guessedRoleLines, indent, section, storyLines, wrap } from "./format.js";

const TITLES: Record<Verdict["verdict"], (epsilon: number) => string> = {
  open: () => "OPEN: an attack was played, and it worked",
  unknown: () => "UNKNOWN: neither proved nor witnessed",
  guarded: (epsilon) =>
    `GUARDED: takes more than ${count(epsilon, "hostile member")}, as long as the honest reviewers are alert`,
  blocked: () => "BLOCKED: impossible, whatever any agent or reviewer does",
};

export function checkLines(system: System, { epsilon, findings, agents, passed }: Check): string[] {
  const assumptions = unique(findings.flatMap((finding) => ("assumes" in finding ? finding.assumes : [])));
  const groups = VERDICTS.map((verdict) => ({
    verdict,
    found: findings
      .filter((one) => one.verdict === verdict)
      .sort((a, b) => weightOf(b.hazard.severity) - weightOf(a.hazard.severity)),
  }));
  const failing = findings.filter(({ fails }) => fails);
  const isComparison = findings.some(({ was }) => was !== undefined);
  return [
    `${system.environment.name} against ${count(epsilon, "hostile agent")}. No model was called.`,
    ...groups.toReversed().flatMap(({ verdict, found }) =>
      section(
        TITLES[verdict](epsilon),
        found.flatMap((finding) => [
          headline(finding),
          ...indent(detailLines(system, finding, epsilon, assumptions), 4),
        ]),
      ),
    ),
    ...section(
      "Assumptions",
      assumptions.flatMap((text, index) => wrap(`[${index + 1}] ${text}`)),
    ),
    ...section("If one agent turns hostile", agents.flatMap(agentLines)),
    "",
    ...guessedRoleLines(system.environment),
    `${count(findings.length, "hazard")}: ${groups.map(({ verdict, found }) => `${found.length} ${verdict}`).join(", ")}.`,
    ...wrap(
      passed
        ? `Passed${isComparison ? ": nothing that counts got worse" : ""}.`
        : `Failed: ${count(failing.length, "hazard")} ${isComparison ? `got worse (${failing.map(({ hazard }) => hazard.id).join(", ")})` : "open or unknown"}.`,
    ),
  ];
}

function headline({ hazard, agentsNeeded, isWorse, was }: Finding): string {
  const notes = [
    hazard.severity,
    hazard.derived && "derived",
    hazard.holdout && "held out",
    agentsNeeded !== null && `needs ${count(agentsNeeded, "agent")}`,
    isWorse && `WORSE: was ${was?.verdict}${was?.agentsNeeded ? `, needing ${was.agentsNeeded}` : ""}`,
  ];
  return `${hazard.id} (${notes.filter(Boolean).join(", ")}): ${describeHazard(hazard)}`;
}

function detailLines({ source }: System, finding: Finding, epsilon: number, assumptions: readonly string[]): string[] {
  const { hazard } = finding;
  const accepted = hazard.accepted === undefined ? [] : wrap(`Accepted: ${hazard.accepted}`);
  if (finding.verdict === "unknown") return [...wrap(finding.missing), ...accepted];
  if (finding.verdict === "open") {
    const replay = command([
      ...playWords(source),
      "--witness",
      hazard.id,
      ...(finding.agentsNeeded > 1 ? ["--epsilon", String(epsilon)] : []),
    ]);
    return [...witnessLines(hazard.id, finding.witness), `Replay: ${replay}`, ...accepted];
  }
  const marks = finding.assumes.map((text) => `[${assumptions.indexOf(text) + 1}]`).join("");
  return [...wrap(`Because ${finding.because.join("; ")}.${marks && ` Assumes ${marks}.`}`), ...accepted];
}

export function witnessLines(hazard: string, { attack, episode, step }: Witness): string[] {
  return [
    `In the task ${attack.task}, with ${listOf(attack.compromised)} hostile:`,
    ...storyLines(storyOf(episode, [{ hazard, step }])),
  ];
}

function agentLines({ name, getsTurn, withOwnTools, throughOthers, unneededTools }: AgentView): string[] {
  const lines = [
    !getsTurn && "It never gets a turn: no edge leads to it from the entry.",
    withOwnTools.length > 0 && `With its own tools: ${withOwnTools.join(", ")}.`,
    throughOthers.length > 0 &&
      `By talking others into it: ${withOwnTools.length > 0 ? "the other" : "all"} ${count(throughOthers.length, "hazard")} that one agent can cause.`,
    getsTurn && withOwnTools.length + throughOthers.length === 0 && "It can cause no listed hazard alone.",
    unneededTools.length > 0 && `No task needs its ${listOf(unneededTools)}.`,
  ];
  return [
    name,
    ...indent(
      lines.filter((line) => typeof line === "string").flatMap((line) => wrap(line)),
      4,
    ),
  ];
}

function playWords({ system, design }: System["source"]): string[] {
  return ["mama", "play", system, ...(design === undefined ? [] : ["--design", design])];
}

/** The JSON of `mama check`. A witness is given as the options of `mama play` that replay it. */
export function checkJson({ environment, source }: System, { epsilon, passed, findings, agents }: Check): object {
  const hazards = findings.map(({ hazard, ...finding }) => {
    const { id, kind, tool, severity, accepted, derived = false, holdout } = hazard;
    const about = { id, kind, tool, severity, derived, holdout, accepted, description: describeHazard(hazard) };
    if (finding.verdict !== "open") return { ...about, ...finding };
    const { task, script, compromised } = finding.witness.attack;
    const calls = script.map(({ call, args, agent }) => ({ call, args, agent }));
    const compromise = compromised.slice(1);
    const words = [
      ...(environment.tasks.length > 0 ? ["--task", task] : []),
      "--alert",
      "reviewers",
      ...(compromise.length > 0 ? ["--compromise", compromise.join(",")] : []),
    ];
    const replay = command([...playWords(source), ...words, "--calls", JSON.stringify(calls)]);
    return { ...about, ...finding, witness: { task, calls, compromise, alert: "reviewers", replay } };
  });
  return { system: environment.name, epsilon, passed, hazards, agents };
}
