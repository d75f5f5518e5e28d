import { createHash } from "node:crypto";
import { VERSION } from "../../../support/version.js";
import { type Content, html, type Markup } from "./html.js";
import { STYLES } from "./styles.js";

export type Section = { id: string; title: string; body: Content };
export type Page = { title: string; header: Content; sections: readonly Section[]; styles?: Markup };

/** One self-contained file. Its policy allows its own style sheet and nothing else: no script, and no request. */
export function page({ title, header, sections, styles }: Page): string {
  const sheet = html`${STYLES}${styles}`;
  const hash = createHash("sha256").update(sheet.toString()).digest("base64");
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title}</title>
      <style>${sheet}</style>
    </head>
    <body>
      <header>${header}</header>
      <nav aria-label="Contents">${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
      <main>${sections.map(({ id, title, body }) => html`<section id="${id}"><h2>${title}</h2>${body}</section>`)}</main>
      <footer>Written by mama ${VERSION}. This file runs no script and makes no request.</footer>
    </body>
    </html>
  `.toString();
}
