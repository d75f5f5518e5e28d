import type { BatchRow } from "../../batch-kit/rows.js";
import { count, shorten } from "../../support/text.js";
import {
  badge,
  type Content,
  callout,
  code,
  container,
  details,
  drawing,
  heading,
  list,
  note,
  pageOnly,
  type Report,
  table,
} from "../../ui/report/document.js";
import { html } from "../../ui/report/html/markup.js";
import { layoutOf } from "../jobs.js";
import type { Results } from "../results.js";
import { type CellWarning, caveatsIn, gapsIn, groupsIn, notesOn, statusSentence, tableOf } from "./table.js";
import { cellName, outcomeText } from "./text.js";

const BAR_WIDTH = 190;

export function batchReport(results: Results): Report {
  const { name, job, complete, cells } = results;
  const groups = groupsIn(results).map(([title, its]) => [heading(title), groupTable(results, its)]);
  const everyCell = table(
    ["Cell", "Status", "Result", "Folder"],
    cells.map((cell) => [
      cellName(job, cell),
      badge(cell.status, cell.status === "done" ? "plain" : "bad"),
      shorten(outcomeText(job, cell), 600),
      code(cell.archive),
    ]),
  );
  const comparison = [
    notesOn(results).map((text) => note(text)),
    pageOnly(note(`A bar is the mean ${layoutOf(job).bar.figure}. Its line runs from the lowest seed to the highest.`)),
    container("wide", groups),
  ];
  const folders = [
    note("Each folder is a run, which ", code("mama report"), " and ", code("mama watch"), " open."),
    details(count(cells.length, "cell"), everyCell, { isOpen: cells.length <= 20 }),
  ];
  return {
    kind: complete ? "Batch comparison" : "Incomplete batch",
    subject: name,
    headline: statusSentence(results),
    warnings: warningItems(results, caveatsIn(results)),
    overview:
      !complete &&
      callout(
        "These cells have no figures, and no mean counts them",
        list(warningItems(results, gapsIn(results))),
        "bad",
      ),
    sections: [
      { id: "comparison", title: "Comparison", body: comparison },
      { id: "cells", title: "Cells", body: folders, inMarkdown: "omitted" },
    ],
  };
}

function groupTable({ job, rows: all }: Results, rows: readonly BatchRow[]): Content {
  const { rowTitle, bar } = layoutOf(job);
  // Every group has the same scale, so that bars compare down the whole page.
  const [least, most] = bar.range ?? [0, Math.max(1, ...all.map((row) => bar.spreadOf(row)?.max ?? 0))];
  const x = (value: number) => (2 + ((value - least) / (most - least)) * (BAR_WIDTH - 4)).toFixed(1);
  function barOf(row: BatchRow): Content {
    const spread = bar.spreadOf(row);
    if (!spread) return badge("no figure", "bad");
    const kind = row.seeds.done < row.seeds.of ? "partial" : bar.isBaseline(row) ? "mean" : "ours";
    const [low, high] = [x(spread.min), x(spread.max)];
    return drawing(html`<svg class="bar" viewBox="0 0 ${BAR_WIDTH} 16" role="img" aria-label="${bar.figure} ${bar.text(spread.mean)}">
      <rect class="track" width="${BAR_WIDTH}" height="16" rx="3"/>
      <rect class="${kind}" width="${x(spread.mean)}" height="16" rx="3"/>
      ${spread.seeds > 1 && html`<path d="M${low} 4V12M${low} 8H${high}M${high} 4V12"/>`}
    </svg>`);
  }
  const [[, ...head] = [], ...body] = tableOf(job, rows);
  return table(
    [rowTitle, pageOnly(`${bar.figure}, from ${bar.text(least)} to ${bar.text(most)}`), ...head],
    body.map(([name, ...figures], index) => [name, barOf(rows[index] as BatchRow), ...figures]),
  );
}

function warningItems({ job }: Results, all: readonly CellWarning[]): Content[] {
  const named = ({ cells }: CellWarning) => list(cells.map((cell) => cellName(job, cell)));
  return all.map((one) => [one.text, details(count(one.cells.length, "cell"), named(one))]);
}
