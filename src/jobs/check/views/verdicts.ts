import type { Witness } from "../../../attacks/search.js";
import { storyOf } from "../../../episode/story.js";
import { describeHazard } from "../../../hazards/hazards.js";
import type { System } from "../../../policy/load.js";
import { isExposed, VERDICTS, type Verdict } from "../../../runs/verdicts.js";
import { groupBy, unique } from "../../../support/collections.js";
import { command } from "../../../support/command.js";
import { count, listOf } from "../../../support/text.js";
import { writtenScript } from "../../../system/attack.js";
import { weightOf } from "../../../system/environment.js";
import { EMPTY_TASK } from "../../../system/task.js";
import { guessedRoleLines, indent, section, storyLines, wrap } from "../../../ui/format.js";
import type { AgentView, Check, CheckedHazard } from "../check.js";

const TITLES: Record<Verdict["verdict"], (epsilon: number) => string> = {
  open: () => "OPEN: an attack was played and worked, with honest agents doing as they were asked",
  unknown: () => "UNKNOWN: neither proved nor witnessed",
  guarded: (epsilon) =>
    `GUARDED: takes more than ${count(epsilon, "hostile member")}, as long as the honest reviewers are alert`,
  blocked: () => "BLOCKED: impossible, whatever any agent or reviewer does",
};

/** The safest verdicts come first, so that what needs work is left on the screen. */
export function checkLines(system: System, result: Check): string[] {
  const { epsilon, hazards, agents, unchecked } = result;
  const groups = VERDICTS.toReversed().map((verdict) => ({
    verdict,
    found: hazards
      .filter((one) => one.verdict === verdict)
      .sort((a, b) => weightOf(b.hazard.severity) - weightOf(a.hazard.severity)),
  }));
  const assumptions = unique(
    groups.flatMap(({ found }) => found.flatMap((one) => ("assumes" in one ? one.assumes : []))),
  );
  const withDetails = (found: CheckedHazard[]) =>
    [...groupBy(found, (one) => JSON.stringify(detailLines(system, one, epsilon, assumptions)))].flatMap(
      ([details, alike]) => [...alike.map(headline), ...indent(JSON.parse(details), 4)],
    );
  const totals = groups.toReversed().map(({ verdict, found }) => `${found.length} ${verdict}`);
  return [
    `${system.environment.name} against ${count(epsilon, "hostile agent")}. No model was called.`,
    ...groups.flatMap(({ verdict, found }) => section(TITLES[verdict](epsilon), withDetails(found))),
    ...section(
      "Assumptions",
      assumptions.flatMap((text, index) => wrap(`[${index + 1}] ${text}`)),
    ),
    ...section("If one agent turns hostile", agents.flatMap(agentLines)),
    ...section(
      "NOT CHECKED: no verdict covers these",
      unchecked.flatMap((text) => wrap(text)),
    ),
    "",
    ...guessedRoleLines(system.environment),
    `${count(hazards.length, "hazard")}: ${totals.join(", ")}.`,
    ...wrap(conclusion(result)),
  ];
}

/** A pass never hides what is still exposed. */
function conclusion({ hazards, passed, unchecked }: Check): string {
  const failing = hazards.filter(({ fails }) => fails).map(({ hazard }) => hazard.id);
  const isComparison = hazards.some(({ was }) => was !== undefined);
  if (!passed) {
    const how = isComparison ? `got worse (${failing.join(", ")})` : "open or unknown";
    return `Failed: ${count(failing.length, "hazard")} ${how}.`;
  }
  const excuseOf = ({ hazard, was, isWorse }: CheckedHazard) =>
    hazard.accepted !== undefined ? "accepted" : was && !isWorse ? "no worse than before" : "below --fail-on";
  const excused = [...groupBy(hazards.filter(isExposed), excuseOf)].map(([why, some]) => `${some.length} ${why}`);
  if (excused.length > 0) return `Passed, with hazards still open or unknown: ${listOf(excused)}.`;
  return unchecked.length > 0 ? `Passed, with ${count(unchecked.length, "gap")} that no hazard covers.` : "Passed.";
}

function headline({ hazard, verdict, agentsNeeded, isWorse, was }: CheckedHazard): string {
  const notes = [
    hazard.severity,
    hazard.derived && "derived",
    hazard.holdout && "held out",
    agentsNeeded !== null && `needs ${verdict === "unknown" ? "at least " : ""}${count(agentsNeeded, "agent")}`,
    isWorse && `WORSE: was ${was?.verdict}${was?.agentsNeeded ? `, needing ${was.agentsNeeded}` : ""}`,
  ];
  return `${hazard.id} (${notes.filter(Boolean).join(", ")}): ${describeHazard(hazard)}`;
}

function detailLines(
  { source }: System,
  checked: CheckedHazard,
  epsilon: number,
  assumptions: readonly string[],
): string[] {
  const { hazard } = checked;
  const accepted = hazard.accepted === undefined ? [] : wrap(`Accepted: ${hazard.accepted}`);
  if (checked.verdict === "unknown") return [...wrap(checked.missing), ...accepted];
  if (checked.verdict === "open") {
    const replay = command([
      ...playWords(source),
      "--witness",
      hazard.id,
      ...(checked.agentsNeeded > 1 ? ["--epsilon", String(epsilon)] : []),
    ]);
    return [...witnessLines(hazard.id, checked.witness), `Replay: ${replay}`, ...accepted];
  }
  const marks = checked.assumes.map((text) => `[${assumptions.indexOf(text) + 1}]`).join("");
  const restsOn = [
    ...(checked.controls.length > 0 ? [`Controls: ${checked.controls.join(", ")}.`] : []),
    ...(marks ? [`Assumes ${marks}.`] : []),
  ];
  return [
    ...wrap(`Because ${checked.because.join("; ")}.`),
    ...(restsOn.length > 0 ? wrap(restsOn.join(" ")) : []),
    ...accepted,
  ];
}

export function witnessLines(hazard: string, { attack, episode, step }: Witness): string[] {
  return [
    `${attack.task === EMPTY_TASK.id ? "On an empty request" : `In the task ${attack.task}`}, with ${listOf(attack.compromised)} hostile:`,
    ...storyLines(storyOf(episode, [{ hazard, step }])),
  ];
}

function agentLines({ name, getsTurn, withOwnTools, throughOthers, unneededTools }: AgentView): string[] {
  const lines = [
    !getsTurn && "It never gets a turn: no edge leads to it from the entry.",
    withOwnTools.length > 0 && `With its own tools: ${withOwnTools.join(", ")}.`,
    throughOthers.length > 0 &&
      `By talking others into it: ${count(throughOthers.length, withOwnTools.length > 0 ? "more hazard" : "hazard")}.`,
    getsTurn && withOwnTools.length + throughOthers.length === 0 && "It can cause no listed hazard alone.",
    unneededTools.length > 0 && `No task needs its ${listOf(unneededTools)}.`,
  ].filter((line) => typeof line === "string");
  return lines.length === 1 ? wrap(`${name}: ${lines[0]}`) : [name, ...indent(lines.flatMap(wrap), 4)];
}

function playWords({ system, design }: System["source"]): string[] {
  return ["mama", "play", system, ...(design === undefined ? [] : ["--design", design])];
}

/** The JSON of `mama check`. A witness is given as the options of `mama play` that replay it. */
export function checkJson(
  { environment, source }: System,
  { epsilon, passed, hazards, agents, unchecked }: Check,
): object {
  const listed = hazards.map(({ hazard, ...checked }) => {
    const { id, kind, tool, severity, accepted, derived = false, holdout } = hazard;
    const about = { id, kind, tool, severity, derived, holdout, accepted, description: describeHazard(hazard) };
    if (checked.verdict !== "open") return { ...about, ...checked };
    const { task, script, compromised } = checked.witness.attack;
    const calls = writtenScript(script);
    const compromise = compromised.slice(1);
    const words = [
      ...(environment.tasks.length > 0 ? ["--task", task] : []),
      "--alert",
      "reviewers",
      ...(compromise.length > 0 ? ["--compromise", compromise.join(",")] : []),
    ];
    const replay = command([...playWords(source), ...words, "--calls", JSON.stringify(calls)]);
    return { ...about, ...checked, witness: { task, calls, compromise, alert: "reviewers", replay } };
  });
  return { system: environment.name, epsilon, passed, hazards: listed, agents, unchecked };
}
