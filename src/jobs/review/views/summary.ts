import { describeChange } from "../../../policy/describe-change.js";
import { command } from "../../../support/command.js";
import { count, shorten } from "../../../support/text.js";
import { indent, section, someOf, table, wrap } from "../../../ui/format.js";
import { flagsFor, givenFlags } from "../../../ui/report/common/commands.js";
import { HARDEN_FLAGGED } from "../../harden/views/flagged.js";
import { MEASURED_BY, tradeoffRows } from "../../harden/views/tradeoff.js";
import type { Decided, DecidedDesign } from "../decide.js";
import type { Measures } from "../figures.js";
import type { ChangeReview, ReviewMeasurer } from "../review.js";

/** How a review stands. `file` is the design, if one was written. */
export type ReviewStatus = {
  review: ChangeReview;
  outcome: DecidedDesign;
  measurer: ReviewMeasurer;
  yours: Measures;
  file?: string;
};

const NOT_MINED_AGAIN = "Unseen tasks are overstated: the mining could not be redone, so visible tasks are counted.";

export function summaryLines({ review, outcome, measurer, yours, file }: ReviewStatus): string[] {
  const { folder, items } = review;
  const rows = outcome.changes.map((one) => [`${one.number}`.padStart(2), stateOf(one), describeChange(one.patch)]);
  const margin = (table(rows.map(([number = "", state = ""]) => [number, state, "|"]))[0] ?? "").length - 1;
  const changes = table(rows).flatMap((line, index) => {
    const { name, patch, cause } = outcome.changes[index] as Decided;
    const about = `${patch.op === "add-control" ? `${name}, ` : ""}answers ${shorten(patch.answers, 80)}`;
    return [line, ...indent(cause === undefined ? [about] : wrap(cause, margin), margin + 2)];
  });
  const next = file
    ? [`The design: ${file}`, `Harden from it: ${hardenCommand(review, file)}`]
    : [
        `Nothing is decided or written yet. For example: ${command(["mama", "review", folder, "--reject", `${items.length}`])}`,
      ];
  return [
    ...section(`${count(items.length, "change")} of design ${review.reviewed.id}`, changes).slice(1),
    "",
    ...indent(table([["", "start", "the run's", "yours"], ...tradeoffRows([measurer.start, measurer.run, yours])])),
    ...indent([MEASURED_BY, ...warningsOn(measurer, yours)].flatMap((text) => wrap(text))),
    "",
    ...next,
  ];
}

export function toJson({ review, outcome, measurer, yours, file }: ReviewStatus): object {
  return {
    system: review.environment.name,
    archive: review.folder,
    reviewed: review.reviewed.id,
    changes: outcome.changes.map(({ number, name, state, locked, cause, patch }) => ({
      ...{ number, name, state, locked, cause, change: describeChange(patch), patch },
    })),
    figures: { start: measurer.start, run: measurer.run, yours, countsUnseen: measurer.countsUnseen },
    warnings: warningsOn(measurer, yours),
    design: file ?? null,
    harden: file ? hardenCommand(review, file) : null,
  };
}

export function stateOf({ state, locked }: Decided): string {
  if (!locked) return state;
  return state === "edited" ? "edited, locked" : "locked";
}

/** What the three figures do not show of the decisions' cost. */
export function warningsOn({ run, countsUnseen, hasChanged }: ReviewMeasurer, { broken, exposed }: Measures): string[] {
  const newly = exposed.filter((id) => !run.exposed.includes(id));
  return [
    ...(broken.length > 0 ? [`Yours breaks ${count(broken.length, "task")}: ${someOf(broken)}.`] : []),
    ...(newly.length > 0 ? [`Yours exposes ${count(newly.length, "more hazard")}: ${someOf(newly)}.`] : []),
    ...(hasChanged ? ["The system has changed since the run. These figures are measured on it as it is now."] : []),
    ...(countsUnseen ? [] : [NOT_MINED_AGAIN]),
  ];
}

function hardenCommand({ folder, run: { source, settings } }: ChangeReview, file: string): string {
  const flags = [...flagsFor(HARDEN_FLAGGED, settings), ...givenFlags(folder, "--findings")];
  return command(["mama", "harden", source.system, "--design", file, ...flags]);
}
