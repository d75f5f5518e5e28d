import fc from "fast-check";
import { marked, type Token } from "marked";
import { expect, test } from "vitest";
import * as doc from "../../../src/ui/report/document.js";
import { toHtml } from "../../../src/ui/report/html/render.js";
import { toMarkdown } from "../../../src/ui/report/markdown/render.js";
import { HOSTILE } from "./runs.js";

const pieces = [..."`*_~[]()<>!|\\#@&:;.-+=\"' \n1a", "www", "http://", "a.b", "&lt;", "1. ", "---", ...HOSTILE];
const anyText = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((some) => some.join(""));

const reportOf = (overview: doc.Content, sections: doc.Section[] = []): doc.Report => {
  return { kind: "Test", subject: "s", headline: "h", warnings: [], overview, sections };
};

/** Every block that Markdown shows, with foreign text wherever a string can stand. */
function filledWith(a: string, b: string): doc.Report {
  const line = ["x ", a, b, doc.code(a), doc.code(b), doc.small(a), doc.badge(b), " ", doc.strong(a)];
  const overview = [
    doc.paragraph(a, b),
    doc.heading(line),
    doc.list([line, [a, b]]),
    doc.table(["one", a], [[line, [b, doc.details(a, doc.list([b]))]]]),
    doc.definitions([[a, b]]),
    doc.entries([{ label: a, title: b, about: a, tags: b, body: a }]),
    doc.groupedList([{ title: line, aside: b, items: [a] }]),
    doc.quote(a),
    doc.commands([[a, b]]),
  ];
  const section: doc.Section = { id: "s", title: a, body: line, inMarkdown: "folded" };
  return { ...reportOf(overview, [section]), subject: a, warnings: [line], incomplete: { title: "Cut", text: b } };
}

test("text stays text in every block, in both formats", () => {
  const tagsOf = (page: string) => page.match(/<\/?(?!br)\w+/g)?.join();
  const law = fc.property(anyText, anyText, (a, b) => {
    expect(tagsOf(toHtml(filledWith(a, b)))).toBe(tagsOf(toHtml(filledWith("a", "b"))));
    const tokens: Token[] = [];
    marked.walkTokens(marked.lexer(toMarkdown(filledWith(a, b))), (token) => void tokens.push(token));
    const rawOf = (...types: string[]) =>
      tokens.filter(({ type }) => types.includes(type)).map(({ raw }) => raw.trim());
    expect(rawOf("link", "image", "em", "del", "hr", "def")).toEqual([]);
    expect([rawOf("heading").length, rawOf("code").length]).toEqual([2, 1]);
    for (const tag of rawOf("html")) expect(tag).toMatch(/^(<details><summary>[\w ]*<\/summary>|<\/details>)$/);
    for (const token of tokens) {
      if (token.type === "text" && !token.tokens) expect(token.raw).not.toMatch(/[@#$]|:\w+:/);
      if (token.type === "table") expect(token.rows).toHaveLength(1);
    }
  });
  fc.assert(law, { numRuns: 100, seed: 1 });
});

test("Markdown leaves out what is for the page, and says what it cuts to fit a comment", () => {
  const rows = Array.from({ length: 100 }, (_, index) => [`row ${index}`, "word ".repeat(10)]);
  const sections = (size: number) =>
    Array.from({ length: size }, (): doc.Section => ({ id: "s", title: "Part", body: doc.table(["a", "b"], rows) }));
  const hidden: doc.Section = { id: "h", title: "Appendix", body: "", inMarkdown: "omitted" };
  const report = reportOf(doc.pageOnly("Transcript"), [hidden, ...sections(20), { id: "e", title: "End", body: "" }]);

  expect(toHtml(report)).toMatch(/Transcript.*Appendix.*row 99/s);
  expect(toMarkdown(report)).not.toMatch(/Transcript|Appendix|row 99/);
  expect(toMarkdown(report)).toMatch(/And \d+ more.*### End/s);
  const endless = toMarkdown(reportOf("", sections(100)));
  expect(endless.length).toBeLessThan(65_536);
  expect(endless).toContain("The rest is left out.");
});
