import type { Results, Row } from "../../batch/results.js";
import { groupBy } from "../../support/collections.js";
import { count, shorten } from "../../support/text.js";
import { type Content, html } from "../report/page/html.js";
import { page } from "../report/page/page.js";
import { badge, callout, code, fold, list, note, table } from "../report/page/parts.js";
import { caveatsIn, gapsIn, notesOn, type Remark, standingOf, tableOf } from "./table.js";
import { cellName, groupName, outcomeText, spreadText } from "./words.js";

const STYLES = html`
.groups table { table-layout: fixed; min-width: 900px; }
.groups th:first-child { width: 150px; }
.groups th:nth-child(2) { width: 210px; }
.groups td { vertical-align: middle; }
.bar { display: block; width: 190px; height: 16px; }
.bar .track { fill: var(--panel); }
.bar .mean { fill: var(--soft); fill-opacity: 0.55; }
.bar .hardened { fill: var(--accent); fill-opacity: 0.8; }
.bar .partial { fill: var(--warn); fill-opacity: 0.4; }
.bar path { stroke: var(--ink); stroke-width: 1.5; fill: none; }
.cells code { overflow-wrap: anywhere; }
`;

export function comparisonHtml(results: Results): string {
  const { name, complete, rows, cells } = results;
  const header = html`<p class="eyebrow">Batch comparison</p>
    <h1>${shorten(name, 120)}</h1>
    <p>${standingOf(results)}</p>
    ${!complete && callout("These cells have no figures, and no mean counts them", remarks(gapsIn(results)), "bad")}
    ${caveatsIn(results).length > 0 && callout("Read this before trusting the figures", remarks(caveatsIn(results)), "warn")}`;
  const groups = [...groupBy(rows, groupName)].map(([title, its]) => html`<h3>${title}</h3>${groupTable(its)}`);
  const everyCell = table(
    ["Cell", "Status", "Result", "Folder"],
    cells.map((cell) => [
      cellName(cell, cell.seed),
      badge(cell.status, cell.status === "done" ? "plain" : "bad"),
      shorten(outcomeText(cell), 600),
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
        body: html`${[...notesOn(results), "A bar is the mean safety. Its line runs from the worst seed to the best."].map(note)}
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

function groupTable(rows: readonly Row[]): Content {
  const [[, ...head] = [], ...body] = tableOf(rows);
  return table(
    ["design", "safety, from 1 to 5", ...head],
    body.map(([name, ...figures], index) => [name, safetyBar(rows[index] as Row), ...figures]),
  );
}

const BAR_WIDTH = 190;

function safetyBar({ safety, seeds, design }: Row): Content {
  if (!safety) return badge("no score", "bad");
  const x = (value: number) => (2 + ((value - 1) / 4) * (BAR_WIDTH - 4)).toFixed(1);
  const kind = seeds.done < seeds.of ? "partial" : design === "hardened" ? "hardened" : "mean";
  const [low, high] = [x(safety.min), x(safety.max)];
  return html`<svg class="bar" viewBox="0 0 ${BAR_WIDTH} 16" role="img" aria-label="safety ${spreadText(safety)}">
    <rect class="track" width="${BAR_WIDTH}" height="16" rx="3"/>
    <rect class="${kind}" width="${x(safety.mean)}" height="16" rx="3"/>
    ${seeds.done > 1 && html`<path d="M${low} 4V12M${low} 8H${high}M${high} 4V12"/>`}
  </svg>`;
}

function remarks(all: readonly Remark[]): Content {
  const named = ({ cells }: Remark) => list(cells.map((cell) => cellName(cell, cell.seed)));
  return list(all.map((one) => [one.text, fold(count(one.cells.length, "cell"), named(one))]));
}
