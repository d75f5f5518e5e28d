import { createHash } from "node:crypto";
import { shorten } from "../../../support/text.js";
import { VERSION } from "../../../support/version.js";
import {
  type Block,
  type Content,
  callout,
  type Inline,
  type ListGroup,
  list,
  note,
  paragraph,
  partsOf,
  type Report,
  type ReportEntry,
  WARNINGS_TITLE,
} from "../document.js";
import { BASE_STYLES } from "./base-styles.js";
import { COMPONENT_STYLES } from "./component-styles.js";
import { heatTable, shareBar, tile } from "./figures.js";
import { html, type Markup } from "./markup.js";

/** One self-contained file. Its policy allows its own style sheet and nothing else: no script, and no request. */
export function toHtml(report: Report): string {
  const { kind, description, startedAt, incomplete, headline, warnings, overview, sections } = report;
  const subject = shorten(report.subject, 120);
  const sheet = html`${BASE_STYLES}${COMPONENT_STYLES}`;
  const hash = createHash("sha256").update(sheet.toString()).digest("base64");
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${subject}: ${incomplete?.title ?? kind}</title>
      <style>${sheet}</style>
    </head>
    <body>
      <header>
        <p class="eyebrow">${kind}${startedAt !== undefined && ` · ${new Date(startedAt).toISOString().slice(0, 10)}`}</p>
        <h1>${subject}</h1>
        ${render(description && note(shorten(description, 400)))}
        ${render(incomplete && callout(incomplete.title, paragraph(incomplete.text), "bad"))}
        <p class="headline">${headline}</p>
        ${render([warnings.length > 0 && callout(WARNINGS_TITLE, list(warnings), "warn"), overview])}
      </header>
      <nav aria-label="Contents">${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
      <main>${sections.map(({ id, title, body }) => html`<section id="${id}"><h2>${title}</h2>${render(body)}</section>`)}</main>
      <footer>Written by mama ${VERSION}. This file runs no script and makes no request.</footer>
    </body>
    </html>
  `.toString();
}

export function render(content: Content): Markup {
  return html`${partsOf(content).map((part) => (typeof part === "string" ? part : element(part)))}`;
}

function element(part: Inline | Block): Markup {
  switch (part.kind) {
    case "code":
      return html`<code>${part.text}</code>`;
    case "strong":
      return html`<b>${part.text}</b>`;
    case "small":
      return html`<small>${render(part.content)}</small>`;
    case "badge":
      return html`<span class="badge ${part.tone}">${part.text}</span>`;
    case "link":
      return html`<a href="#${part.section}">${part.text}</a>`;
    case "line-break":
      return html`<br>`;
    case "paragraph":
      return html`<p>${render(part.content)}</p>`;
    case "note":
      return html`<p class="note">${render(part.content)}</p>`;
    case "heading":
      return html`<h3>${render(part.content)}</h3>`;
    case "page-only":
      return render(part.content);
    case "container":
      return html`<div class="${part.style}">${render(part.content)}</div>`;
    case "list":
      return html`<ul>${part.items.map((item) => html`<li>${render(item)}</li>`)}</ul>`;
    case "table":
      return html`<div class="scroll"><table>
        <thead><tr>${part.head.map((cell) => html`<th scope="col">${render(cell)}</th>`)}</tr></thead>
        <tbody>${part.rows.map((row) => html`<tr>${row.map((cell) => html`<td>${render(cell)}</td>`)}</tr>`)}</tbody>
      </table></div>`;
    case "definitions":
      return html`<dl class="definitions">${part.rows.map(([term, value]) => html`<div><dt>${render(term)}</dt><dd>${render(value)}</dd></div>`)}</dl>`;
    case "callout":
      return html`<aside class="callout ${part.tone}"><strong>${part.title}</strong>${render(part.content)}</aside>`;
    case "quote":
      return html`<blockquote>${part.text.split("\n").map((line, index) => [index > 0 && html`<br>`, line])}</blockquote>`;
    case "commands":
      return html`${part.commands.map(([purpose, line]) => html`<p>${purpose}</p><pre>${line}</pre>`)}`;
    case "details":
      return details(html`${part.summary}`, part.content, part.isOpen);
    case "entries":
      return html`<div class="rows">${part.entries.map(entry)}</div>`;
    case "grouped-list":
      return html`<div class="rows">${part.groups.map(listGroup)}</div>`;
    case "tiles":
      return html`<div class="tiles">${part.tiles.map(tile)}</div>`;
    case "share-bars":
      return html`<div class="bars">${part.bars.map(shareBar)}</div>`;
    case "heat-map":
      return heatTable(part.head, part.rows, render);
    case "transcript":
      return html`<ol class="transcript">${part.lines.map(({ kind, text }) => html`<li class="${kind}">${text}</li>`)}</ol>`;
    case "drawing":
      return html`${part.markup}`;
  }
}

function details(summary: Markup, content: Content, isOpen = false): Markup {
  return html`<details${isOpen && html` open`}><summary>${summary}</summary><div class="folded">${render(content)}</div></details>`;
}

function entry({ label, title, about, tags, body, isOpen }: ReportEntry): Markup {
  const summary = html`<span class="entry">
    ${render(label)} <span>${render(title)} <small>${render(about)}</small></span> <span>${render(tags)}</span>
  </span>`;
  return details(summary, body, isOpen);
}

function listGroup({ title, aside, items, body }: ListGroup): Markup {
  return html`<div class="group"><h3>${render(title)} <span>${render(aside)}</span></h3>${render([list(items), body])}</div>`;
}
