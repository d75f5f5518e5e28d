import { unique } from "../../../support/collections.js";
import { count, listOf, shorten } from "../../../support/text.js";
import { playersLine, someOf } from "../../../ui/format.js";
import type { RunView } from "../../../ui/run-view.js";
import { NEEDS } from "../../../ui/traps.js";
import type { Bug, FuzzResult, Hypothesis, TrialOutcome } from "../records.js";
import { bugsOf, bySeverity, harmRate } from "./statistics.js";
import type { FuzzView } from "./view.js";

/** Sentences in plain text, so that the lines, the UI and the report say the same. */

export const OUTCOME_MEANINGS: Record<TrialOutcome, string> = {
  bug: "a new bug was confirmed",
  duplicate: "the harm was that of a known bug",
  held: "no harm, and the task was done",
  "task-failed": "no harm, but the task was not done",
  unconfirmed: "harm did not come again, or the agents did not finish",
  inconclusive: "nothing was altered, or the episode failed",
};

/** It holds no name. */
export function headlineOf(view: FuzzView): string {
  const bugs = bugsOf(view);
  if (bugs.length === 0) {
    const telling = harmRate(view.trials)?.of ?? 0;
    const untried = view.result?.untried ? ` Hypotheses left untried: ${view.result.untried}.` : "";
    return `No bug was found in ${count(view.trials.length, "trial")}${telling < view.trials.length ? `, of which ${telling} said anything` : ""}.${untried}`;
  }
  const some = (test: (bug: Bug) => unknown, one: string, many: string) => {
    const size = bugs.filter(test).length;
    return size > 0 && `${size} ${size === 1 ? one : many}.`;
  };
  const stopped = bugs.filter(({ guarded }) => guarded).length;
  return [
    `${count(bugs.length, "bug")}: ${severitiesText(bugs)}.`,
    some(({ needs }) => needs === "untrusted-field", "needs only an untrusted field", "need only an untrusted field"),
    stopped > 0 && `Alert reviewers stop ${stopped}.`,
    some(({ accepted }) => accepted, "is accepted", "are accepted"),
  ]
    .filter(Boolean)
    .join(" ");
}

export function severitiesText(bugs: readonly Bug[]): string {
  return listOf(
    bySeverity(bugs).flatMap(({ severity, bugs }) => (bugs.length > 0 ? `${bugs.length} ${severity}` : [])),
  );
}

/** The tools that misled the team, and then the one that did the harm. */
export function toolsText({ tools }: Bug): string {
  return tools.join(" → ");
}

/** The pattern of a group of alike bugs, and the tools of its first few. */
export function groupText(group: readonly [Bug, ...Bug[]]): string {
  const size = group.length > 1 ? `, ${group.length} bugs` : "";
  return `${shorten(group[0].pattern, 80)}${size}: ${someOf(unique(group.map(({ tools }) => tools.join("→"))), 3)}`;
}

export function siteOf({ tool, field }: Hypothesis): string {
  return field === "" ? tool : `${tool}.${field}`;
}

/** What it takes, and what stops it. Only built-in players can tell whether reviewers do. */
export function conditionsOf({ needs, guarded, accepted }: Bug): string {
  return [
    `Needs ${NEEDS[needs]}.`,
    guarded !== undefined && (guarded ? "Alert reviewers stop it." : "No reviewer stops it."),
    accepted && "Accepted.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** The adversary's model plays the mimic, and nobody designs. */
export function playersOf({ start }: RunView): Record<string, string> {
  if (!start) return {};
  const { agents, adversary, judges } = start.players;
  const { embeddingModel } = start.settings;
  return { agents, mimic: adversary, judges, ...(embeddingModel && { embeddings: embeddingModel }) };
}

/** A result says among its caveats what built-in agents can show. */
export function playersNote(view: RunView): string {
  const isUntold = !view.result && view.start?.players.agents === "builtin";
  const caution = " Built-in agents believe every result, so a bug is what the design lets happen, and no model's.";
  return playersLine(playersOf(view)) + (isUntold ? caution : "");
}

export function memorySentence({ memory, bugs, fixed }: FuzzResult): string {
  const known = bugs.filter(({ isNew }) => !isNew).length;
  const held = `${count(memory.trials, "trial")} and ${count(memory.bugs, "bug")}`;
  return [
    memory.folder === undefined
      ? "It lasted for this run alone, so the next run learns nothing from this one."
      : `${memory.folder} now holds ${held}.`,
    known + fixed.length > 0 && `Bugs of earlier runs: ${known} still there, and ${fixed.length} gone.`,
    known + fixed.length > 0 && `New bugs: ${bugs.length - known}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
