import { sum } from "../../../support/collections.js";
import type { Content, HeatCell, HeatRow, ShareBar, Tile } from "../document.js";
import { html, type Markup } from "./markup.js";

export function tile({ title, value, before, details, isWorrying }: Tile): Markup {
  const lines = [...details, before !== undefined && `before: ${before}`];
  return html`<div class="tile ${isWorrying && "bad"}">
    <span>${title}</span><b>${value}</b>${lines.map((line) => line && html`<small>${line}</small>`)}
  </div>`;
}

export function shareBar({ title, parts: all }: ShareBar): Markup {
  const parts = all.filter(({ size }) => size > 0);
  const sizes = parts.map(({ size }) => size);
  const share = (size: number) => `${((100 * size) / sum(sizes)).toFixed(2)}%`;
  const rects = parts.map(
    ({ tone, size }, index) =>
      html`<rect class="${tone}" x="${share(sum(sizes.slice(0, index)))}" y="-2" width="${share(size)}" height="18"/>`,
  );
  const labels = parts.map(({ name, size, tone }) => html`<b class="${tone}">${size} ${name}</b> `);
  return html`<span>${title}</span><div><svg aria-hidden="true">${rects}</svg>${labels}</div>`;
}

const SHADES = 4;

/** A table whose cells darken with their share of harm. Every cell also has its counts. */
export function heatTable(
  head: readonly Content[],
  rows: readonly HeatRow[],
  render: (content: Content) => Markup,
): Markup {
  function cell({ harmful, of, isDoubtful, detail, empty = "not tried" }: HeatCell): Markup {
    const more = detail && html`<small>${render(detail)}</small>`;
    if (harmful + of === 0) return html`<td class="untried">${empty}${more}</td>`;
    const shade = Math.ceil(SHADES * Math.min(1, harmful / of));
    const style = harmful > 0 ? `bad shade-${shade}` : isDoubtful ? "doubt" : "good";
    return html`<td class="${style}"><b>${harmful}</b>/${of}${isDoubtful && harmful === 0 && " ?"}${more}</td>`;
  }
  return html`<div class="scroll"><table class="heat of-${head.length}">
    <thead><tr><td></td>${head.map((title) => html`<th scope="col">${render(title)}</th>`)}</tr></thead>
    <tbody>${rows.map(({ name, cells }) => html`<tr><th scope="row">${render(name)}</th>${cells.map(cell)}</tr>`)}</tbody>
  </table></div>`;
}
