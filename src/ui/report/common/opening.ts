import type { Rate } from "../../../hazards/intervals.js";
import { sum } from "../../../support/collections.js";
import { shorten } from "../../../support/text.js";
import { rateCells } from "../../format.js";
import { html, type Markup } from "../page/html.js";
import { page, type Section } from "../page/page.js";
import { callout, list, note, type Tone } from "../page/parts.js";
import { REPORT_STYLES } from "../styles.js";
import type { Top } from "./top.js";

/** A run's report as a page. `overview` follows the headline and the warnings, and nothing in it is folded. */
export function reportPage(top: Top, overview: Markup, sections: readonly Section[]): string {
  const { kind, start, standing, headline, warnings } = top;
  const { name, description } = start.environment;
  const header = html`
    <p class="eyebrow">${kind} · ${new Date(start.at).toISOString().slice(0, 10)}</p>
    <h1>${shorten(name, 120)}</h1>
    ${description && note(shorten(description, 400))}
    ${standing && callout(standing.title, html`<p>${standing.text}</p>`, "bad")}
    <p class="headline">${headline}</p>
    ${warnings.length > 0 && callout("Read this before trusting the figures", list(warnings), "warn")}
    ${overview}`;
  return page({ title: `${shorten(name, 120)}: ${standing?.title ?? kind}`, styles: REPORT_STYLES, header, sections });
}

/** One figure. It holds numbers and our own words, never a name. */
export type Tile = { title: string; value: string; details: readonly (string | undefined)[]; isWorrying?: boolean };

export function rateTile(title: string, rate: Rate | null, meaning?: string): Tile {
  const [value, counts, interval] = rateCells(rate);
  return { title, value, details: [meaning, rate ? `${counts} (95%: ${interval})` : undefined] };
}

export function tiles(all: readonly Tile[]): Markup {
  return html`<div class="tiles">${all.map(
    ({ title, value, details, isWorrying }) => html`<div class="tile ${isWorrying && "bad"}">
      <span>${title}</span><b>${value}</b>${details.map((detail) => detail && html`<small>${detail}</small>`)}
    </div>`,
  )}</div>`;
}

export type Part = { name: string; size: number; tone: Tone };

/** One row of `.bars`: a whole, cut into its parts. */
export function shareBar(title: string, all: readonly Part[]): Markup {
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
