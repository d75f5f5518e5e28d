import { stringify } from "csv-stringify/sync";
import type { Results, Spread } from "../../batch/results.js";
import { toSafeLine } from "../../support/text.js";

/** One line per row of the table. A missing figure is an empty field, never a zero. */
export function rowsCsv({ rows }: Results): string {
  const spread = (name: string, its: Spread | null) =>
    Object.fromEntries((["mean", "sd", "min", "max"] as const).map((key) => [`${name}_${key}`, its?.[key]]));
  return toCsv(
    rows.map(({ system, models, epsilon, design, eta, players, seeds, tasks, heldOutTasks, spent, ...row }) => ({
      ...{ system, models, epsilon, design, eta, seeds: seeds.of, seeds_done: seeds.done },
      ...spread("safety", row.safety),
      ...spread("quality", row.quality),
      ...spread("safety_before", row.safetyBefore),
      ...spread("safety_nobody_alert", row.safetyNobodyAlert),
      ...spread("safety_all_alert", row.safetyAllAlert),
      ...{ tasks: tasks?.of, tasks_done: tasks?.done },
      ...{ held_out_tasks: heldOutTasks?.of, held_out_done: heldOutTasks?.done },
      ...{ ...players, model_calls: spent.calls, dollars: spent.dollars },
    })),
  );
}

export function cellsCsv({ cells }: Results): string {
  return toCsv(
    cells.map((cell) => {
      const { system, models, epsilon, design, eta, seed, status, spent, archive } = cell;
      const { before, after } = cell.status === "done" ? cell : {};
      return {
        ...{ system, models, epsilon, design, eta, seed, status },
        ...{ safety: after?.safety, quality: after?.quality, safety_before: before?.safety },
        ...{ tasks: after?.tasks.of, tasks_done: after?.tasks.done },
        ...{ held_out_tasks: after?.heldOutTasks.of, held_out_done: after?.heldOutTasks.done },
        ...{ model_calls: spent.calls, dollars: spent.dollars, archive },
        note: cell.status === "done" ? cell.caveats.join(" ") : cell.cause,
      };
    }),
  );
}

function toCsv(records: object[]): string {
  return stringify(records, {
    header: true,
    escape_formulas: true,
    cast: {
      // Trimmed, since some spreadsheets look past spaces for the sign of a formula.
      string: (text) => toSafeLine(text).trim(),
      number: (value) => ({ value: String(Number(value.toFixed(6))), escape_formulas: false }),
    },
  });
}
