import fc from "fast-check";
import { marked, type Token } from "marked";
import { expect, test } from "vitest";
import { unique } from "../../../src/support/collections.js";
import { html } from "../../../src/ui/report/html/markup.js";
import { fenced, text } from "../../../src/ui/report/markdown/escape.js";
import { HOSTILE, hostileArchive, reportIn } from "./runs.js";

const pieces = [..."`*_~[]()<>!|\\#@&:;.-+=\"' \n\t1a", "    ", "www.", "http://", "a.b", "&lt;", "1. ", ...HOSTILE];
const anyText = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(""));
const UNPRINTABLE = /(?!\n)[\p{Cc}\u202a-\u202e]/u;

function tokensIn(markdown: string): Token[] {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

test("a value in a template can open no tag and leave no attribute", () => {
  const law = fc.property(anyText, (value) => {
    expect(String(html`<p title="${value}">${[value, [value]]}</p>`)).toMatch(/^<p title="[^"'<>]*">[^<>]*<\/p>$/);
  });
  fc.assert(law);
});

test("markup nests, and an object from an archive cannot pass for it", () => {
  expect(String(html`<p>${html`<b>${0}</b>`}${false}${undefined}</p>`)).toBe("<p><b>0</b></p>");
  expect(String(html`${{ toString: () => "<b>" } as never}`)).toBe("&#60;b&#62;");
});

test("any text is one list item of words and code in Markdown", () => {
  const law = fc.property(anyText, (value) => {
    fc.pre(text(value) !== "");
    const [list, item, ...inside] = tokensIn(`- ${text(value)}`);
    expect([list?.type, item?.type]).toEqual(["list", "list_item"]);
    expect(["text", "codespan", "escape"]).toEqual(expect.arrayContaining(inside.map(({ type }) => type)));
    // GitHub makes mentions, links to issues, emoji and formulas out of text that a parser leaves alone.
    for (const token of inside)
      if (token.type === "text" && !token.tokens) expect(token.raw).not.toMatch(/[@#$]|:\w+:/);
  });
  fc.assert(law, { numRuns: 3000 });
});

test("ordinary words stay as they are, and names become code", () => {
  expect(text("A held-out task (send_email.to) isn't done: 0.5.")).toBe(
    "A held-out task (`send_email.to`) isn't done: 0.5.",
  );
});

test("no line can close a fenced block", () => {
  fc.assert(fc.property(fc.array(anyText), (lines) => tokensIn(fenced("sh", lines).join("\n")).length === 1));
});

test("a run full of markup gives a page and a summary that hold none of it", async () => {
  const { page, markdown, section } = reportIn(await hostileArchive());

  expect(page).not.toMatch(/<(script|img|link)|<svg onload/);
  for (const id of ["team", "changes", "attacks", "reproduce"]) expect(section(id)).toContain(HOSTILE[0]);
  expect(page + markdown).not.toMatch(UNPRINTABLE);

  const tokens = tokensIn(markdown);
  const rawOf = (...types: string[]) => tokens.filter(({ type }) => types.includes(type)).map(({ raw }) => raw.trim());
  expect(rawOf("link", "image", "em", "del")).toEqual([]);
  for (const tag of rawOf("html")) expect(tag).toMatch(/^(<details><summary>[\w ]+<\/summary>|<\/details>)$/);
  expect(unique(tokens.flatMap((token) => (token.type === "code" ? [token.lang] : [])))).toEqual([
    "text",
    "mermaid",
    "sh",
  ]);
});
