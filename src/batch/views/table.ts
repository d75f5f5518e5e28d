import type { BatchColumn } from "../../batch-kit/layout.js";
import type { BatchRow } from "../../batch-kit/rows.js";
import { groupBy, unique } from "../../support/collections.js";
import { count, listOf, shorten } from "../../support/text.js";
import { dollars, section, table, tally, wrap } from "../../ui/format.js";
import { layoutOf } from "../jobs.js";
import type { CellResult, Results } from "../results.js";
import { cellName } from "./text.js";

export function resultLines(results: Results): string[] {
  return [
    ...groupsIn(results).flatMap(([name, rows]) => section(name, table(tableOf(results.job, rows)))),
    ...section("Cells with no figures, which no mean counts", warningLines(results, gapsIn(results))),
    ...section("Read this before trusting the figures", warningLines(results, caveatsIn(results))),
    "",
    ...notesOn(results).flatMap((note) => wrap(note)),
    statusSentence(results),
  ];
}

export function groupsIn({ job, rows }: Results): [name: string, rows: BatchRow[]][] {
  return [...groupBy(rows, layoutOf(job).groupName)];
}

/** A head, and one line for each row of a group. */
export function tableOf(job: string, rows: readonly BatchRow[]): string[][] {
  const hasPaid = ({ spent }: BatchRow) => spent.calls > 0;
  const columns: BatchColumn<BatchRow>[] = [
    { title: "", text: layoutOf(job).rowName },
    { title: "seeds", text: ({ seeds }) => tally(seeds) + (seeds.done < seeds.of ? " incomplete" : "") },
    ...layoutOf(job).columns,
    { title: "calls", text: ({ spent }) => String(spent.calls), isNeededBy: hasPaid },
    { title: "cost", text: ({ spent }) => dollars(spent.dollars), isNeededBy: hasPaid },
  ];
  const shown = columns.filter(({ isNeededBy }) => !isNeededBy || rows.some(isNeededBy));
  return [shown.map(({ title }) => title), ...rows.map((row) => shown.map(({ text }) => text(row)))];
}

/** Something to know, and the cells that it holds for. */
export type CellWarning = { text: string; cells: CellResult[] };

export function gapsIn({ cells }: Results): CellWarning[] {
  return cellWarnings(cells, (cell) => (cell.status === "done" ? [] : [`${cell.status}: ${cell.cause}`]));
}

export function caveatsIn({ cells }: Results): CellWarning[] {
  return cellWarnings(cells, (cell) => (cell.status === "done" ? cell.caveats : []));
}

function cellWarnings(cells: readonly CellResult[], textsOf: (cell: CellResult) => string[]): CellWarning[] {
  const all = cells.flatMap((cell) => textsOf(cell).map((text) => ({ text: shorten(text, 600), cell })));
  return [...groupBy(all, ({ text }) => text)].map(([text, its]) => ({ text, cells: its.map(({ cell }) => cell) }));
}

const MAX_CELLS_NAMED = 5;

function warningLines({ job, cells: all }: Results, warnings: readonly CellWarning[]): string[] {
  const namesOf = (cells: readonly CellResult[]) => {
    if (cells.length === all.length && cells.every(({ status }) => status === "done")) return ["every cell"];
    return [
      ...cells.slice(0, MAX_CELLS_NAMED).map((cell) => (cell.status === "done" ? cellName(job, cell) : cell.archive)),
      ...(cells.length > MAX_CELLS_NAMED ? [`and ${cells.length - MAX_CELLS_NAMED} more`] : []),
    ];
  };
  return warnings.flatMap(({ text, cells }) => [...wrap(text), ...namesOf(cells).map((name) => `  - ${name}`)]);
}

export function notesOn({ job, rows }: Results): string[] {
  return [
    ...layoutOf(job).notesOn(rows),
    ...unique(rows.map(({ models, players }) => `Players of "${models}": ${playersText(players)}.`)),
  ];
}

function playersText(players: BatchRow["players"]): string {
  const roles = groupBy(Object.entries(players), ([, name]) => (name === "builtin" ? "built-in" : name));
  const whose = (its: [string, string][]) => (roles.size === 1 ? "every role" : listOf(its.map(([role]) => role)));
  return [...roles].map(([name, its]) => `${name} for ${whose(its)}`).join("; ");
}

export function statusSentence({ cells, complete, spent }: Results): string {
  const done = cells.filter(({ status }) => status === "done").length;
  const paid = spent.calls > 0 ? ` ${count(spent.calls, "model call")}, cost ${dollars(spent.dollars)}.` : "";
  return `${complete ? "" : "INCOMPLETE: "}${done} of ${count(cells.length, "cell")} done.${paid}`;
}
