import { groupBy } from "../../../../../support/collections.js";
import { count, listOf } from "../../../../../support/text.js";
import type { Patch } from "../../../../../system/patch.js";
import { playersLine, someOf } from "../../../../../ui/format.js";
import { stillHarmful } from "./attacks.js";
import { exposed, type HazardRow, withStatus } from "./hazards.js";
import type { ReportData } from "./report-data.js";

export function nameOfAfter({ view, start, before, after }: ReportData): string {
  if (start.settings.baseline) return "baseline";
  if (after.id === before.id) return "starting design";
  return view.result ? "hardened design" : "leading design";
}

export function headlineOf(report: ReportData): string {
  const { hazards, after, costs } = report;
  const size = (state: HazardRow["after"]) => withStatus(hazards, state).length;
  const harmful = stillHarmful(report).length;
  const guards = report.start.settings.hostile === "exposed" ? "reviewers or on the graph" : "reviewers";
  const some = (amount: number, one: string, many: string) => amount > 0 && `${amount} ${amount === 1 ? one : many}.`;
  return [
    typeof after.scores?.safety !== "number" && `The ${nameOfAfter(report)} has no safety score.`,
    some(size("open"), "hazard is still open", "hazards are still open"),
    some(harmful, "attack still did harm", "attacks still did harm"),
    hazards.length === 0
      ? "No hazard is listed, so nothing is proved."
      : `${size("blocked")} of ${count(hazards.length, "hazard")} ${size("blocked") === 1 ? "is" : "are"} impossible.`,
    some(size("guarded"), `rests on ${guards}`, `rest on ${guards}`),
    some(size("unknown"), "is neither proved nor witnessed", "are neither proved nor witnessed"),
    some(size("unchecked"), "was not checked", "were not checked"),
    hazards.length > 0 && exposed(hazards).length + harmful === 0 && "None is open.",
    some(costs.lost.length, "task is lost", "tasks are lost"),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Who played, and what that means for the figures. */
export function playersNote({ view, start: { players, settings } }: ReportData): string {
  const dropped = [...view.designs.values()].filter((design) => design.dropped !== undefined).length;
  return [
    `Attacks took over at most ${settings.epsilon} of the agents and reviewers.`,
    settings.hostile === "exposed" && "Only an agent that an outsider's text can reach could turn.",
    playersLine(players),
    players.agents === "builtin" &&
      "Safety is the mean of a worst case (nobody alert) and a best case (everyone alert). It is no model's score.",
    players.agents !== "builtin" && players.adversary === "builtin" && "Only the built-in attacks were tried.",
    dropped > 0 && `The search dropped ${dropped} of ${view.designs.size} designs without a score.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const CHANGES: Record<Patch["op"], [noun: string, verb: string]> = {
  "add-control": ["control", "added"],
  "remove-control": ["control", "removed"],
  "add-reviewer": ["reviewer", "added"],
  "remove-reviewer": ["reviewer", "removed"],
  "add-agent": ["agent", "added"],
  "remove-agent": ["agent", "removed"],
  "add-edge": ["edge", "added"],
  "remove-edge": ["edge", "removed"],
  "remove-chat": ["chat", "removed"],
  "grant-tool": ["tool", "granted"],
  "revoke-tool": ["tool", "revoked"],
  "move-tool": ["tool", "moved"],
  "rewrite-instructions": ["instruction", "rewritten"],
};

export function changesSentence({ changes, told, start }: ReportData): string {
  if (start.settings.baseline) return "Nothing: a baseline is measured as it is.";
  if (changes.length === 0) return told ?? "Nothing: no design that was tried beat the starting one.";
  const kinds = [...groupBy(changes, ({ op }) => op)].sort(([, a], [, b]) => b.length - a.length);
  return `${listOf(kinds.map(([op, some]) => `${count(some.length, CHANGES[op][0])} ${CHANGES[op][1]}`))}.${told ? ` ${told}` : ""}`;
}

export function costSentence({ costs: { tasks, lost, effort } }: ReportData): string {
  const compared = tasks.filter(({ before, after }) => before.done > 0 && after.of > 0).length;
  const unplayed = tasks.filter(({ after }) => after.of === 0).length;
  const reviews = effort?.after.reviews ? `, and ${effort.after.reviews.toFixed(1)} of them are reviews` : "";
  return [
    lost.length > 0 && `It loses ${count(lost.length, "task")}: ${someOf(lost.map(({ id }) => id))}.`,
    lost.length === 0 && compared > 0 && `It keeps the ${count(compared, "task")} that the start does.`,
    unplayed > 0 && `Not played: ${count(unplayed, "task")}.`,
    effort
      ? `A task takes ${effort.after.steps.toFixed(1)} steps where it took ${effort.before.steps.toFixed(1)}${reviews}.`
      : "There are no steps to compare.",
  ]
    .filter(Boolean)
    .join(" ");
}
