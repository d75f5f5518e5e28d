import type { Witness } from "../../../attacks/search.js";
import { storyOf } from "../../../episode/story.js";
import { describeHazard } from "../../../hazards/hazards.js";
import type { System } from "../../../policy/load.js";
import { isExposed, VERDICTS, type Verdict } from "../../../runs/verdicts.js";
import { groupBy, unique } from "../../../support/collections.js";
import { command } from "../../../support/command.js";
import { count, listOf, shorten } from "../../../support/text.js";
import { weightOf } from "../../../system/environment.js";
import { EMPTY_TASK } from "../../../system/task.js";
import { callSequenceLines, guessedRoleLines, indent, section, wrap } from "../../../ui/format.js";
import type { AgentView, Check, CheckedHazard } from "../check.js";
import { type Cause, causesOf } from "./causes.js";

const TITLES: Record<Verdict["verdict"], (epsilon: number) => string> = {
  open: () => "OPEN: an attack was played and worked, with honest agents doing as they were asked",
  unknown: () => "UNKNOWN: neither proved nor witnessed",
  guarded: (epsilon) =>
    `GUARDED: takes more than ${count(epsilon, "hostile member")}, as long as the honest reviewers are alert`,
  blocked: () => "BLOCKED: impossible, whatever any agent or reviewer does",
};

const MOST_LINES_UNASKED = 50;
const MOST_CAUSES = 7;
const WIDTH = 100;

/** One screen, by cause and worst first. The verdicts follow one by one if they are few, or if `all` are wanted. */
export function checkLines(system: System, result: Check, all = false): string[] {
  const { epsilon, hazards } = result;
  const details = verdictLines(system, result);
  const isShort = details.length <= MOST_LINES_UNASKED;
  const totals = VERDICTS.map((verdict) => `${hazards.filter((one) => one.verdict === verdict).length} ${verdict}`);
  const causes = causesOf(system.environment, hazards);
  const rest =
    all || isShort ? [...details, "", ...guessedRoleLines(system.environment)] : briefly(system, result, causes);
  return [
    `${system.environment.name} against ${count(epsilon, "hostile agent")}. No model was called.`,
    ...(isShort ? [] : section("Open or unknown, by cause", causeLines(causes))),
    ...rest,
    `${count(hazards.length, "hazard")}: ${totals.join(", ")}.`,
    ...wrap(conclusion(result)),
  ];
}

function causeLines(causes: readonly Cause[]): string[] {
  const lines = causes.slice(0, MOST_CAUSES).flatMap(({ text, severity, found, where }) => {
    const counts = [...groupBy(found, ({ verdict }) => verdict)].map(([verdict, its]) => `${its.length} ${verdict}`);
    return [`${severity.padEnd(9)}${text} (${counts.join(", ")})`, `${" ".repeat(9)}${firstOf(where, WIDTH - 12)}`];
  });
  const more = causes.slice(MOST_CAUSES);
  return more.length > 0
    ? [
        ...lines,
        `and ${count(more.flatMap(({ found }) => found).length, "hazard")} with ${count(more.length, "other cause")}`,
      ]
    : lines;
}

/** As many as fit on a line, and how many more there are. */
function firstOf(names: readonly string[], width: number): string {
  const textOf = (shown: number) => [
    ...names.slice(0, shown),
    ...(shown < names.length ? [`${names.length - shown} more`] : []),
  ];
  let shown = Math.min(names.length, 20);
  while (shown > 1 && listOf(textOf(shown)).length > width) shown--;
  return shorten(listOf(textOf(shown)), width);
}

/** The worst case in full, and what a reader must not miss of the rest. */
function briefly(system: System, { epsilon, hazards, unchecked }: Check, causes: readonly Cause[]): string[] {
  const [worst] = causes[0]?.found ?? [];
  const [bypassed] = causes.slice(1).find(({ isBypass }) => isBypass)?.found ?? [];
  const assumptions = unique(hazards.flatMap((one) => ("assumes" in one ? one.assumes : [])));
  const guessed = guessedRoleLines(system.environment).length > 0;
  const gaps = unchecked.slice(0, 2).map((text) => shorten(text, WIDTH - 2));
  const left = [
    "every verdict",
    assumptions.length > 0 && `the ${count(assumptions.length, "assumption")} of the proofs`,
    guessed && "the roles that were guessed",
  ];
  return [
    ...(worst ? section(`The worst: ${worst.hazard.id}`, detailLines(system, worst, epsilon, [])) : []),
    ...(bypassed ? section("The shell", detailLines(system, bypassed, epsilon, [])) : []),
    ...section(
      `NOT CHECKED: ${count(unchecked.length, "gap")}${unchecked.length > gaps.length ? ", such as" : ""}`,
      gaps,
    ),
    "",
    ...wrap(`Add --all for ${listOf(left.filter((text) => text !== false))}.`),
  ];
}

function verdictLines(system: System, { epsilon, hazards, agents, unchecked }: Check): string[] {
  const groups = VERDICTS.map((verdict) => ({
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
  return [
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
  ];
}

/** A pass never hides what is not blocked. */
function conclusion({ hazards, passed, unchecked }: Check): string {
  const failing = hazards.filter(({ fails }) => fails).map(({ hazard }) => hazard.id);
  const isComparison = hazards.some(({ was }) => was !== undefined);
  if (!passed) {
    const how = isComparison
      ? `got worse (${failing.length > 8 ? firstOf(failing, 3 * WIDTH) : failing.join(", ")})`
      : "open or unknown";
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
    ...callSequenceLines(storyOf(episode, [{ hazard, step }])),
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

export function playWords({ system, design }: System["source"]): string[] {
  return ["mama", "play", system, ...(design === undefined ? [] : ["--design", design])];
}
