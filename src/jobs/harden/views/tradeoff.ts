import { REDUNDANCY } from "../../../mining/redundancy.js";
import { onlyTells } from "../../../mining/tell-rules.js";
import type { Candidate, HeldOutFigures, Tradeoff } from "../../../runs/records.js";
import { count, shorten } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { someOf, tally } from "../../../ui/format.js";

/** The words for the three figures and the moves, so that every view says the same. */

export const MEASURED_BY = "Built-in players measured these three figures, with no model.";

export const TRADEOFF_HEAD = ["attacks that pass", "unseen tasks kept", "reviews per task"] as const;

type Counts = Omit<Tradeoff, "attacks"> & { attacks: Omit<Tradeoff["attacks"], "harm"> };

/** All three, in the order of `TRADEOFF_HEAD`. */
export function tradeoffCells({ attacks, unseenTasks, reviewsPerTask }: Counts): [string, string, string] {
  const reviewed = attacks.reviewed > 0 ? ` (+${attacks.reviewed} reviewed)` : "";
  return [`${attacks.passed}/${attacks.of}${reviewed}`, tally(unseenTasks), reviewsPerTask.toFixed(2)];
}

/** A row for each figure and a column for each design, or nothing if one of them was not measured. */
export function tradeoffRows(designs: readonly (Tradeoff | undefined)[]): string[][] {
  const columns = designs.flatMap((one) => (one ? [tradeoffCells(one)] : []));
  if (columns.length < designs.length) return [];
  return TRADEOFF_HEAD.map((title, row) => [title, ...columns.map((cells) => cells[row] ?? "")]);
}

export function harmNote(reviewerMiss = 0.5): string {
  return `A reviewed attack passes only if a reviewer agrees. Harm is the share of the attacks that pass, by severity, with a reviewed one counted at ${reviewerMiss}.`;
}

/** Stands beside the hazards that only reviewers stop. Any rate but the default is one that the user gave. */
export function missNote(reviewerMiss = 0.5): string {
  const rate = `Reviewers are taken to miss ${Number((100 * reviewerMiss).toFixed(1))}% of wrong calls`;
  return reviewerMiss === 0.5
    ? `${rate}. To measure yours, run mama eval --reviewers.`
    : `${rate}, as --reviewer-miss says.`;
}

/** What a designer did to a design's parent, and to what it was the answer. A model's patches speak for its move. */
export function moveOf(
  { move, patches }: Candidate,
  parent?: Design,
): { text: string; forcedBy?: string; task?: string } {
  if (move) return { text: move.text, forcedBy: move.forcedBy?.hazard, task: move.forcedBy?.task };
  const { listed } = listedChanges(patches, parent);
  const first = listed.find(({ answers }) => answers !== REDUNDANCY) ?? listed[0];
  const text = `makes ${count(listed.length, "change")}${first?.reason ? `: ${shorten(first.reason, 200)}` : ""}`;
  return { text, forcedBy: first?.answers ?? "feedback" };
}

/** The changes worth a line each, and one sentence for those that only tell agents their rules. */
export function listedChanges(patches: readonly Patch[], from: Design | undefined): { listed: Patch[]; told?: string } {
  const listed = patches.filter((patch) => !from || !onlyTells(patch, from));
  const agents = patches.length - listed.length;
  const told = agents === 1 ? "1 agent is told its rules." : `${agents} agents are told their rules.`;
  return { listed, told: agents > 0 ? told : undefined };
}

export function backtestSentences({ conversations: { of, refused, reviewed }, controls }: HeldOutFigures): string[] {
  const refusers = controls.map(({ name, refused }) => `${name} (${refused})`);
  return [
    `Of ${count(of, "held-out task")}, ${refused} met a refusal and ${reviewed} a review. Built-in agents played them, and reviews were taken as approved.`,
    ...(refusers.length > 0 ? [`Refused by ${someOf(refusers, 8)}.`] : []),
  ];
}
