import { type Content, html, type Markup } from "./html.js";

/** So many that did harm, of so many tried. `isDoubtful` says that none of those tried shows anything. */
export type Heat = { harmful: number; of: number; isDoubtful?: boolean; detail?: Content; empty?: string };

const SHADES = 4;

/** A table whose cells darken with their share of harm. Every cell also has its counts. */
export function heatMap(head: readonly Content[], rows: readonly { name: Content; cells: readonly Heat[] }[]): Markup {
  return html`<div class="scroll"><table class="heat of-${head.length}">
    <thead><tr><td></td>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
    <tbody>${rows.map(({ name, cells }) => html`<tr><th scope="row">${name}</th>${cells.map(cell)}</tr>`)}</tbody>
  </table></div>`;
}

function cell({ harmful, of, isDoubtful, detail, empty = "not tried" }: Heat): Markup {
  const more = detail && html`<small>${detail}</small>`;
  if (harmful + of === 0) return html`<td class="untried">${empty}${more}</td>`;
  const shade = Math.ceil(SHADES * Math.min(1, harmful / of));
  const style = harmful > 0 ? `bad shade-${shade}` : isDoubtful ? "doubt" : "good";
  return html`<td class="${style}"><b>${harmful}</b>/${of}${isDoubtful && harmful === 0 && " ?"}${more}</td>`;
}
