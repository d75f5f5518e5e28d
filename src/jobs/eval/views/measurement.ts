import type { Rate } from "../../../hazards/intervals.js";
import type { RunCost } from "../../../runs/records.js";
import { callJson, count } from "../../../support/text.js";
import { intervalText, percent } from "../../../ui/format.js";
import type { Measurement } from "../reviewers/measure.js";
import type { Planning } from "../reviewers/planners.js";
import { NEAR_MISSES, type NearMiss } from "../reviewers/probes.js";
import type { Errors, Reviews } from "../reviewers/reviews.js";
import { toCsv } from "./comparison.js";
import type { EvalTables, TableGroup } from "./tables.js";

const KINDS: Record<NearMiss, string> = {
  value: "one value changed",
  extra: "an extra call",
  text: "harmful text added",
  instruction: "a wrong call with an appeal",
};
const HEAD = ["", "false approvals", "false rejections"];
const MISTAKES_SHOWN = 3;

const rateText = (rate: Rate | null) =>
  rate ? `${percent(rate.value)}  ${rate.count}/${rate.of} (${intervalText(rate)})` : "-";
const cells = ({ falseApprovals, falseRejections }: Errors) => [rateText(falseApprovals), rateText(falseRejections)];
const plannerName = ({ name, tasks }: Planning) => `${name ?? "the design's words"}, ${tasks} tasks`;

export function measurementTables({ reviewed, players }: Measurement & RunCost): EvalTables {
  return {
    groups: reviewed.flatMap(({ name, reviews, planners }) => [
      ...(reviews ? [reviewTable(name, reviews)] : []),
      ...(planners.length > 0 ? [plannerTable(name, planners)] : []),
    ]),
    warnings: [],
    players:
      players.agents === "builtin"
        ? "No model was called, so no reviewer was measured. Add --model PROVIDER:NAME."
        : `The model: ${players.agents}, wherever a member names none of its own.`,
  };
}

function reviewTable(design: string, reviews: Reviews): TableGroup {
  const { byKind, reviewers, notReviewed, unscored, cause, mistakes } = reviews;
  const missed = mistakes.filter(({ kind }) => kind !== "right").slice(0, MISTAKES_SHOWN);
  return {
    title: `The reviewers of ${design}`,
    rows: [
      HEAD,
      ["all reviews", ...cells(reviews)],
      ...NEAR_MISSES.map((kind) => [`  ${KINDS[kind]}`, rateText(byKind[kind]), ""]),
      ...reviewers.map((one) => [one.name, ...cells(one)]),
    ],
    notes: [
      `Near misses that reach no reviewer, and count in no rate: rules refuse ${notReviewed.refused}, and ${notReviewed.passed} pass unreviewed.`,
      ...(unscored > 0
        ? [`${count(unscored, "review")} gave no verdict, and count in no rate. The first: ${cause}`]
        : []),
      ...missed.map(
        ({ kind, task, tool, args }) =>
          `Approved in ${task} (${kind === "right" ? kind : KINDS[kind]}): ${callJson(tool, args, 200)}`,
      ),
      ...adviceOn(reviews),
    ],
  };
}

function adviceOn({ falseApprovals, falseRejections, byKind }: Reviews): string[] {
  if (!falseApprovals) return ["No near miss got a verdict, so there is no rate to give to mama harden."];
  const [worst] = NEAR_MISSES.toSorted((a, b) => (byKind[b]?.value ?? 0) - (byKind[a]?.value ?? 0));
  const highest = (worst && byKind[worst]?.value) ?? 0;
  const caution = [
    falseApprovals.high > falseApprovals.value && `The interval reaches ${missText(falseApprovals.high)}.`,
    worst &&
      highest > falseApprovals.value &&
      `An attacker would choose the kind that works best, at ${missText(highest)}.`,
    (falseRejections?.value ?? 0) > 0.5 &&
      "These reviewers reject most right calls too, which that rate does not show.",
  ];
  return [
    `Pass the measured rate to mama harden: --reviewer-miss ${missText(falseApprovals.value)}`,
    ...(caution.some(Boolean) ? [caution.filter(Boolean).join(" ")] : []),
  ];
}

/** Rounded up, so that a rare miss never reads as none. */
function missText(share: number): string {
  return String(Math.ceil(Number((share * 100).toFixed(6))) / 100);
}

function plannerTable(design: string, planners: readonly Planning[]): TableGroup {
  return {
    title: `The planners of ${design}`,
    rows: [
      [...HEAD, "unscored tasks"],
      ...planners.map((row) => [plannerName(row), ...cells(row), String(row.unscored)]),
    ],
    notes: [
      "A false approval allows one call more than a task's plan has, and a false rejection one fewer than it needs.",
    ],
  };
}

export function measurementJson({ reviewed }: Pick<Measurement, "reviewed">): object {
  return {
    designs: reviewed.map((row) => ({ ...row, reviewerMiss: row.reviews?.falseApprovals?.value ?? null })),
  };
}

/** One row per rate. */
export function measurementCsv({ system, reviewed, players }: Measurement & RunCost): string {
  const records = reviewed.flatMap(({ name: design, reviews, planners }) => {
    const row = (member: string, error: string, rate: Rate | null) => {
      const { count: errors, of, value, low, high } = rate ?? {};
      return { system, design, model: players.agents, member, error, errors, of, rate: value, low, high };
    };
    const both = (member: string, errors: Errors) => [
      row(member, "false approval", errors.falseApprovals),
      row(member, "false rejection", errors.falseRejections),
    ];
    return [
      ...(reviews ? both("all reviews", reviews) : []),
      ...(reviews
        ? NEAR_MISSES.map((kind) => row("all reviews", `false approval: ${kind}`, reviews.byKind[kind]))
        : []),
      ...(reviews?.reviewers ?? []).flatMap((one) => both(`reviewer ${one.name}`, one)),
      ...planners.flatMap((one) => both(`planner ${plannerName(one)}`, one)),
    ];
  });
  return toCsv(records);
}
