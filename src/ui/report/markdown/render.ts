import { shorten } from "../../../support/text.js";
import {
  type Block,
  type Content,
  callout,
  code,
  details,
  type HeatCell,
  type Inline,
  list,
  paragraph,
  partsOf,
  type Report,
  type Section,
  strong,
  type Tile,
  WARNINGS_TITLE,
} from "../document.js";
import { fenced } from "./escape.js";
import { inline, isInline } from "./inline.js";

/** GitHub takes 65,536 characters in a comment. */
const MAX_CHARS = 60_000;
/** For each list or table. The smaller ones are for a report that would be too long otherwise. */
const LIST_CHARS = [5000, 2000, 600];
const MAX_CALLOUT_CHARS = 15_000;
const MAX_DRAWING_CHARS = 12_000;

/** A summary for a pull request. */
export function toMarkdown(report: Report): string {
  let blocks: string[] = [];
  for (const room of LIST_CHARS) {
    blocks = blocksOf(report, room);
    if (blocks.join("\n\n").length <= MAX_CHARS) break;
  }
  const shown = within(blocks, MAX_CHARS);
  const cut = shown.length < blocks.length ? ["**The rest is left out.** The HTML report has it."] : [];
  return `${[...shown, ...cut].join("\n\n")}\n`;
}

function blocksOf(
  { kind, subject, incomplete, headline, warnings, overview, sections }: Report,
  room: number,
): string[] {
  const top = [
    incomplete && callout(incomplete.title, paragraph(incomplete.text), "bad"),
    paragraph(strong(headline)),
    warnings.length > 0 && callout(WARNINGS_TITLE, list(warnings), "warn"),
    overview,
  ];
  const section = ({ title, body, inMarkdown }: Section) => {
    if (inMarkdown === "omitted") return [];
    return inMarkdown ? render(details(title, body), room) : [`### ${inline(title)}`, ...render(body, room)];
  };
  return [
    `## ${inline([kind, ": ", code(shorten(subject, 120))])}`,
    ...render(top, room),
    ...sections.flatMap(section),
  ];
}

/** Words that stand between blocks make a paragraph. */
function render(content: Content, room: number): string[] {
  const runs: (Block | (Inline | string)[])[] = [];
  for (const part of partsOf(content)) {
    const last = runs.at(-1);
    if (!isInline(part)) runs.push(part);
    else if (Array.isArray(last)) last.push(part);
    else runs.push([part]);
  }
  return runs.flatMap((run) => (Array.isArray(run) ? inline(run) : block(run, room))).filter((text) => text !== "");
}

function block(part: Block, room: number): string | string[] {
  switch (part.kind) {
    case "paragraph":
    case "note":
      return inline(part.content);
    case "heading":
      return `#### ${inline(part.content)}`;
    case "container":
      return render(part.content, room);
    case "page-only":
    case "transcript":
      return [];
    case "quote":
      return `> ${inline(part.text)}`;
    case "list":
      return bullets(part.items, room);
    case "definitions":
      return bullets(
        part.rows.map(([term, value]) => [term, ": ", value]),
        room,
      );
    case "entries":
      return bullets(
        part.entries.map(({ label, title, about, tags }) => [
          title,
          " (",
          label,
          inline(tags) && ", ",
          tags,
          "): ",
          about,
        ]),
        room,
      );
    case "share-bars": {
      const counts = part.bars.map(({ parts }) =>
        parts.flatMap(({ name, size }) => (size > 0 ? `${size} ${name}` : [])),
      );
      return bullets(
        part.bars.map(({ title }, index) => `${title}: ${counts[index]?.join(", ")}`),
        room,
      );
    }
    case "grouped-list": {
      const lines = part.groups.flatMap(({ title, aside, items }) => [
        `- ${inline([title, " ", aside])}`,
        // An empty item would make a heading of the line above it.
        ...items.map((item) => `  - ${inline(item) || "–"}`),
      ]);
      return cutLines(lines, room, (more) => `- ${more}`);
    }
    case "table":
      return table(part.head, part.rows, room);
    case "tiles":
      return tileTable(part.tiles, room);
    case "heat-map":
      return table(
        ["", ...part.head],
        part.rows.map(({ name, cells }) => [name, ...cells.map(heatText)]),
        room,
      );
    case "callout": {
      const lines = [inline(strong(`${part.title}.`)), ...render(part.content, MAX_CALLOUT_CHARS)]
        .join("\n")
        .split("\n");
      return [`[!${part.tone === "bad" ? "CAUTION" : "WARNING"}]`, ...lines].map((line) => `> ${line}`).join("\n");
    }
    case "commands":
      return fenced(
        "sh",
        part.commands.flatMap(([purpose, line]) => [`# ${purpose}`, line]),
      ).join("\n");
    case "details": {
      // A summary is HTML, in which no code span protects a name, so only letters and digits are kept.
      const summary = part.summary.replace(/[^\p{L}\d]+/gu, " ").trim();
      return [`<details><summary>${summary}</summary>`, ...render(part.content, room), "</details>"].join("\n\n");
    }
    case "drawing": {
      const text = part.source ? fenced(part.source.language, part.source.lines).join("\n") : "";
      return text.length > MAX_DRAWING_CHARS ? "It is too large to draw here." : text;
    }
  }
}

function bullets(items: readonly Content[], room: number): string {
  return cutLines(
    items.map((item) => `- ${inline(item)}`),
    room,
    (more) => `- ${more}`,
  );
}

function table(head: readonly Content[], rows: readonly (readonly Content[])[], room: number): string {
  // A bar ends a cell even inside a code span, and parsers disagree on how to escape one there.
  const texts = [head, ...rows].map((cells) => cells.map((cell) => inline(cell).replaceAll("|", "\uff5c")));
  const columns = [...head.keys()].filter((column) => texts.some((cells) => cells[column]));
  const [top, ...body] = texts.map((cells) => `| ${columns.map((column) => cells[column] ?? "").join(" | ")} |`);
  return [top, `|${" --- |".repeat(columns.length)}`, cutLines(body, room, (more) => `\n${more}`)].join("\n");
}

function tileTable(tiles: readonly Tile[], room: number): string {
  const hasBefore = tiles.some(({ before }) => before !== undefined);
  const rows = tiles.map(({ title, before, value, details }) => [
    title,
    ...(hasBefore ? [before] : []),
    value,
    details.filter(Boolean).join("; "),
  ]);
  return table(["Figure", ...(hasBefore ? ["Before", "After"] : ["Value"]), "Detail"], rows, room);
}

function heatText({ harmful, of, isDoubtful }: HeatCell): string {
  return harmful + of === 0 ? "–" : `${harmful}/${of}${isDoubtful && harmful === 0 ? " ?" : ""}`;
}

function cutLines(lines: readonly string[], room: number, lastLine: (more: string) => string): string {
  const shown = within(lines, room);
  const more = lines.length - shown.length;
  return [...shown, ...(more > 0 ? [lastLine(`**And ${more} more.** The HTML report has them.`)] : [])].join("\n");
}

/** The first texts, as many as fit. */
function within(texts: readonly string[], room: number): string[] {
  let left = room;
  return texts.filter((text) => {
    left -= text.length + 2;
    return left >= 0;
  });
}
