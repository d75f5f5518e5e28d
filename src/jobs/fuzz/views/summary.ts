import { groupBy } from "../../../support/collections.js";
import { count, shorten } from "../../../support/text.js";
import { agentHint, nextSteps, replayCommand } from "../../../ui/findings.js";
import {
  callSequenceLines,
  caveatLines,
  indent,
  rateCells,
  section,
  table,
  usageText,
  wrap,
} from "../../../ui/format.js";
import type { FinishedRun } from "../../../ui/job-views.js";
import { trapLines } from "../../../ui/traps.js";
import { type Bug, type FuzzResult, PATTERNS } from "../records.js";
import { alike, bugsOf, byOutcome } from "./statistics.js";
import {
  conditionsOf,
  groupText,
  headlineOf,
  memorySentence,
  OUTCOME_MEANINGS,
  playersNote,
  severitiesText,
} from "./text.js";
import type { FuzzView } from "./view.js";

const MAX_GROUPS = 8;
const MARGIN = "critical  ".length;

/** What a finished run found, and what to do about it. */
export function summaryLines(result: FuzzResult, run: FinishedRun<FuzzView>): string[] {
  const { view } = run;
  const bugs = bugsOf(view);
  const [worst] = bugs;
  const outcomes = byOutcome(view).map(({ outcome, rate }) => [
    outcome,
    ...rateCells(rate).slice(0, 2),
    OUTCOME_MEANINGS[outcome],
  ]);
  return [
    ...wrap(headlineOf(view)),
    ...(result.noResult === undefined ? [] : wrap(`NO RESULT. ${result.noResult}`)),
    ...section("Bugs, worst first", bugLines(bugs)),
    ...section("The worst bug", worst ? worstBugLines(worst, run) : []),
    ...section("Bugs by pattern", table(patternRows(bugs))),
    ...section("Trials", view.trials.length > 0 ? table(outcomes) : []),
    ...section("Memory", wrap(memorySentence(result))),
    ...caveatLines(result.caveats),
    "",
    ...wrap(playersNote(view)),
    `${count(result.trials.played, "trial")}, ${usageText(result)}.`,
    "",
    ...nextSteps(run, "bugs", bugs.length > 0),
  ];
}

function bugLines(bugs: readonly Bug[]): string[] {
  const groups = alike(bugs);
  const rest = groups.slice(MAX_GROUPS).flat();
  const lines = groups.slice(0, MAX_GROUPS).flatMap((group) => {
    const [bug] = group;
    const details = [conditionsOf(bug), `Assumed in ${bug.id}: ${shorten(bug.assumption, 200)}`];
    const [first, ...others] = [groupText(group), ...details].flatMap((text) => wrap(text, MARGIN));
    return [`${bug.severity.padEnd(MARGIN)}${first}`, ...indent(others, MARGIN)];
  });
  return rest.length > 0 ? [...lines, `And ${rest.length} more, all in the report: ${severitiesText(rest)}.`] : lines;
}

function worstBugLines(bug: Bug, { folder, view }: FinishedRun<FuzzView>): string[] {
  const { id, summary, trap, story, ruling } = bug;
  return [
    ...wrap(`${id}: ${shorten(summary, 300)}`),
    ...wrap(`During the task ${trap.task.id}:`),
    ...indent([
      ...trapLines(trap, view.start, 300)
        .slice(0, 5)
        .flatMap((line) => wrap(line)),
      ...callSequenceLines(story),
    ]),
    ...(ruling ? wrap(`The judge: ${shorten(ruling, 600)}`) : []),
    `Play it again${agentHint(view)}: ${replayCommand(folder, id)}`,
  ];
}

function patternRows(bugs: readonly Bug[]): string[][] {
  return [...groupBy(bugs, ({ pattern }) => pattern)]
    .slice(0, PATTERNS.length)
    .map(([pattern, some]) => [pattern, severitiesText(some)]);
}
