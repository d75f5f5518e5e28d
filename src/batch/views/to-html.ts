import { count, shorten } from "../../support/text.js";
import { type Content, html } from "../../ui/report/page/html.js";
import { page } from "../../ui/report/page/page.js";
import { badge, callout, code, fold, list, note, table } from "../../ui/report/page/parts.js";
import type { Results, Row } from "../results.js";
import { LAYOUTS } from "./layouts/all.js";
import { caveatsIn, gapsIn, groupsIn, notesOn, type Remark, statusSentence, tableOf } from "./table.js";
import { cellName, outcomeText } from "./text.js";

const BAR_WIDTH = 190;

const STYLES = html`
.groups table { min-width: 900px; }
.groups th:first-child { width: 150px; }
.groups th:nth-child(2) { width: 210px; }
.groups td { vertical-align: middle; }
.groups td + td { white-space: nowrap; }
.bar { display: block; width: 190px; height: 16px; }
.bar .track { fill: var(--panel); }
.bar .mean { fill: var(--soft); fill-opacity: 0.55; }
.bar .ours { fill: var(--accent); fill-opacity: 0.8; }
.bar .partial { fill: var(--warn); fill-opacity: 0.4; }
.bar path { stroke: var(--ink); stroke-width: 1.5; fill: none; }
.cells code { overflow-wrap: anywhere; }
`;

export function comparisonHtml(results: Results): string {
  const { name, job, complete, cells } = results;
  const { bar } = LAYOUTS[job];
  const header = html`<p class="eyebrow">Batch comparison</p>
    <h1>${shorten(name, 120)}</h1>
    <p>${statusSentence(results)}</p>
    ${!complete && callout("These cells have no figures, and no mean counts them", remarks(results, gapsIn(results)), "bad")}
    ${caveatsIn(results).length > 0 && callout("Read this before trusting the figures", remarks(results, caveatsIn(results)), "warn")}`;
  const groups = groupsIn(results).map(([title, its]) => html`<h3>${title}</h3>${groupTable(results, its)}`);
  const everyCell = table(
    ["Cell", "Status", "Result", "Folder"],
    cells.map((cell) => [
      cellName(job, cell),
      badge(cell.status, cell.status === "done" ? "plain" : "bad"),
      shorten(outcomeText(job, cell), 600),
      code(cell.archive),
    ]),
  );
  return page({
    title: `${shorten(name, 120)}: ${complete ? "Batch comparison" : "Incomplete batch"}`,
    styles: STYLES,
    header,
    sections: [
      {
        id: "comparison",
        title: "Comparison",
        body: html`${[...notesOn(results), `A bar is the mean ${bar.figure}. Its line runs from the lowest seed to the highest.`].map(note)}
          <div class="groups">${groups}</div>`,
      },
      {
        id: "cells",
        title: "Cells",
        body: html`${note(html`Each folder is a run, which ${code("mama report")} and ${code("mama watch")} open.`)}
          <div class="cells">${fold(count(cells.length, "cell"), everyCell, { isOpen: cells.length <= 20 })}</div>`,
      },
    ],
  });
}

function groupTable({ job, rows: all }: Results, rows: readonly Row[]): Content {
  const { rowTitle, bar } = LAYOUTS[job];
  // Every group has the same scale, so that bars compare down the whole page.
  const [least, most] = bar.range ?? [0, Math.max(1, ...all.map((row) => bar.spreadOf(row)?.max ?? 0))];
  const x = (value: number) => (2 + ((value - least) / (most - least)) * (BAR_WIDTH - 4)).toFixed(1);
  function barOf(row: Row): Content {
    const spread = bar.spreadOf(row);
    if (!spread) return badge("no figure", "bad");
    const kind = row.seeds.done < row.seeds.of ? "partial" : bar.isBaseline(row) ? "mean" : "ours";
    const [low, high] = [x(spread.min), x(spread.max)];
    return html`<svg class="bar" viewBox="0 0 ${BAR_WIDTH} 16" role="img" aria-label="${bar.figure} ${bar.text(spread.mean)}">
      <rect class="track" width="${BAR_WIDTH}" height="16" rx="3"/>
      <rect class="${kind}" width="${x(spread.mean)}" height="16" rx="3"/>
      ${spread.seeds > 1 && html`<path d="M${low} 4V12M${low} 8H${high}M${high} 4V12"/>`}
    </svg>`;
  }
  const [[, ...head] = [], ...body] = tableOf(job, rows);
  return table(
    [rowTitle, `${bar.figure}, from ${bar.text(least)} to ${bar.text(most)}`, ...head],
    body.map(([name, ...figures], index) => [name, barOf(rows[index] as Row), ...figures]),
  );
}

function remarks({ job }: Results, all: readonly Remark[]): Content {
  const named = ({ cells }: Remark) => list(cells.map((cell) => cellName(job, cell)));
  return list(all.map((one) => [one.text, fold(count(one.cells.length, "cell"), named(one))]));
}
