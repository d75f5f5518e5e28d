import { stringify } from "csv-stringify/sync";
import { toSafeLine } from "../../support/text.js";
import { layoutOf } from "../jobs.js";
import type { Results } from "../results.js";

/** One line per row of the table. A missing figure is an empty field, never a zero. */
export function rowsCsv({ job, rows }: Results): string {
  const layout = layoutOf(job);
  return toCsv(
    rows.map((row) => {
      const { system, models, seeds, players, spent } = row;
      return {
        ...{ system, models, ...layout.coordinateFields(row), seeds: seeds.of, seeds_done: seeds.done },
        ...layout.rowFields(row),
        ...{ ...players, model_calls: spent.calls, dollars: spent.dollars },
      };
    }),
  );
}

export function cellsCsv({ job, cells }: Results): string {
  const layout = layoutOf(job);
  return toCsv(
    cells.map((cell) => {
      const { system, models, seed, status, spent, archive } = cell;
      return {
        ...{ system, models, ...layout.coordinateFields(cell), seed, status },
        ...layout.cellFields(cell.status === "done" ? cell : {}),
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
