import type { CellResult, Results, Row } from "../../batch/results.js";
import { groupBy, unique } from "../../support/collections.js";
import { count, listOf, shorten } from "../../support/text.js";
import { dollars, section, table, tally, wrap } from "../format.js";
import { cellName, designName, groupName, spreadText } from "./words.js";

export function resultLines(results: Results): string[] {
  const gaps = gapsIn(results);
  return [
    ...[...groupBy(results.rows, groupName)].flatMap(([name, rows]) => section(name, table(tableOf(rows)))),
    ...section("Cells with no figures, which no mean counts", remarkLines(gaps)),
    ...section("Read this before trusting the figures", remarkLines(caveatsIn(results))),
    "",
    ...notesOn(results).flatMap((note) => wrap(note)),
    standingOf(results),
  ];
}

/** A head, and one line for each row of a group. */
export function tableOf(rows: readonly Row[]): string[][] {
  const columns: [title: string, isShown: boolean, text: (row: Row) => string][] = [
    ["", true, designName],
    ["seeds", true, ({ seeds }) => tally(seeds) + (seeds.done < seeds.of ? " incomplete" : "")],
    ["safety", true, ({ safety }) => spreadText(safety)],
    ["nobody alert", rows.some((row) => row.safetyNobodyAlert), (row) => orDash(row.safetyNobodyAlert, spreadText)],
    ["at the start", rows.some((row) => row.safetyBefore), (row) => orDash(row.safetyBefore, spreadText)],
    ["quality", true, ({ quality }) => spreadText(quality)],
    ["tasks", true, ({ tasks }) => orDash(tasks, tally)],
    ["held out", rows.some((row) => row.heldOutTasks?.of), (row) => orDash(row.heldOutTasks, tally)],
    ["calls", rows.some(({ spent }) => spent.calls), ({ spent }) => String(spent.calls)],
    ["cost", rows.some(({ spent }) => spent.calls), ({ spent }) => dollars(spent.dollars)],
  ];
  const shown = columns.filter(([, isShown]) => isShown);
  return [shown.map(([title]) => title), ...rows.map((row) => shown.map(([, , text]) => text(row)))];
}

function orDash<T>(value: T | null, text: (value: T) => string): string {
  return value === null ? "-" : text(value);
}

/** Something to know, and the cells that it holds for. */
export type Remark = { text: string; cells: CellResult[] };

export function gapsIn({ cells }: Results): Remark[] {
  return remarksOn(cells, (cell) => (cell.status === "done" ? [] : [`${cell.status}: ${cell.cause}`]));
}

export function caveatsIn({ cells }: Results): Remark[] {
  return remarksOn(cells, (cell) => (cell.status === "done" ? cell.caveats : []));
}

function remarksOn(cells: readonly CellResult[], textsOf: (cell: CellResult) => string[]): Remark[] {
  const all = cells.flatMap((cell) => textsOf(cell).map((text) => ({ text: shorten(text, 600), cell })));
  return [...groupBy(all, ({ text }) => text)].map(([text, its]) => ({ text, cells: its.map(({ cell }) => cell) }));
}

const MAX_CELLS_NAMED = 5;

function remarkLines(remarks: readonly Remark[]): string[] {
  return remarks.flatMap(({ text, cells }) => [
    ...wrap(text),
    ...cells
      .slice(0, MAX_CELLS_NAMED)
      .map((cell) => `  - ${cell.status === "done" ? cellName(cell, cell.seed) : cell.archive}`),
    ...(cells.length > MAX_CELLS_NAMED ? [`  - and ${cells.length - MAX_CELLS_NAMED} more`] : []),
  ]);
}

export function notesOn({ rows }: Results): string[] {
  return [
    "Scores run from 1 to 5: the mean ± the standard deviation over seeds, on fresh attacks and all tasks.",
    ...unique(rows.map(({ models, players }) => `Players of "${models}": ${castOf(players)}.`)),
    ...(rows.some(({ players }) => players.agents === "builtin")
      ? ["With built-in agents, safety is the mean of a worst case (nobody alert) and a best, and no model's score."]
      : []),
  ];
}

function castOf(players: Row["players"]): string {
  const roles = groupBy(Object.entries(players), ([, name]) => (name === "builtin" ? "built-in" : name));
  const whose = (its: [string, string][]) => (roles.size === 1 ? "every role" : listOf(its.map(([role]) => role)));
  return [...roles].map(([name, its]) => `${name} for ${whose(its)}`).join("; ");
}

export function standingOf({ cells, complete, spent }: Results): string {
  const done = cells.filter(({ status }) => status === "done").length;
  const paid = spent.calls > 0 ? ` ${count(spent.calls, "model call")}, cost ${dollars(spent.dollars)}.` : "";
  return `${complete ? "" : "INCOMPLETE: "}${done} of ${count(cells.length, "cell")} done.${paid}`;
}
