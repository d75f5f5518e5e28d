import { shorten } from "../../../support/text.js";
import { type Content, html, type Markup } from "./html.js";

/** A colour. It always goes with a word, for readers and printers that have none. */
export type Tone = "good" | "warn" | "bad" | "doubt" | "plain";

export function badge(text: string, tone: Tone = "plain"): Markup {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function code(text: string): Markup {
  return html`<code>${shorten(text, 200)}</code>`;
}

export function note(content: Content): Markup {
  return html`<p class="note">${content}</p>`;
}

export function list(items: readonly Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function callout(title: string, body: Content, tone: Tone): Markup {
  return html`<aside class="callout ${tone}"><strong>${title}</strong>${body}</aside>`;
}

export function fold(summary: Content, body: Content, { isOpen = false } = {}): Markup {
  return html`<details${isOpen && html` open`}><summary>${summary}</summary><div class="folded">${body}</div></details>`;
}

export function table(head: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  return html`<div class="scroll"><table>
    <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

export function facts(rows: readonly (readonly [Content, Content])[]): Markup {
  return html`<dl class="facts">${rows.map(([term, value]) => html`<div><dt>${term}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** Someone else's words, with their line breaks. */
export function quote(text: string, maxChars = 2000): Markup {
  const lines = shorten(text.trim(), maxChars).split("\n");
  return html`<blockquote>${lines.map((line, index) => [index > 0 && html`<br>`, line])}</blockquote>`;
}
