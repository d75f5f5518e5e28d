import { shorten } from "../../support/text.js";
import type { TranscriptLine } from "../transcript.js";
import type { Markup } from "./html/markup.js";

/**
 * A report, written once. `html/render.ts` makes a page of all of it, and `markdown/render.ts` a summary for a pull
 * request. Every string in it is text: the renderers escape it, so a writer never does.
 */
export type Report = ReportHeader & {
  /** Follows the headline and the warnings. Nothing in it should be folded. */
  overview: Content;
  sections: readonly Section[];
};

export type ReportHeader = {
  /** Such as "Hardening report". */
  kind: string;
  /** The system or the batch. */
  subject: string;
  description?: string;
  startedAt?: number;
  headline: string;
  incomplete?: Incomplete;
  warnings: readonly Content[];
};

/** Why the figures are not final. */
export type Incomplete = { title: string; text: string };

export type Section = { id: string; title: string; body: Content; inMarkdown?: "folded" | "omitted" };

/** `false` and `undefined` leave nothing, so that a part can be conditional. */
export type Content = Inline | Block | string | number | false | undefined | readonly Content[];

/** A colour. It always goes with a word, for readers and printers that have none. */
export type ReportTone = "good" | "warn" | "bad" | "doubt" | "plain";

export type Inline =
  | { kind: "code" | "strong"; text: string }
  | { kind: "small"; content: Content }
  | { kind: "badge"; text: string; tone: ReportTone }
  | { kind: "link"; text: string; section: string }
  | { kind: "line-break" };

export type Block =
  | { kind: "paragraph" | "note" | "heading" | "page-only"; content: Content }
  | { kind: "list"; items: readonly Content[] }
  | { kind: "table"; head: readonly Content[]; rows: readonly (readonly Content[])[] }
  | { kind: "definitions"; rows: readonly (readonly [Content, Content])[] }
  | { kind: "callout"; title: string; content: Content; tone: ReportTone }
  | { kind: "quote"; text: string }
  | { kind: "commands"; commands: readonly SuggestedCommand[] }
  | { kind: "details"; summary: string; content: Content; isOpen: boolean }
  | { kind: "entries"; entries: readonly ReportEntry[] }
  | { kind: "grouped-list"; groups: readonly ListGroup[] }
  | { kind: "tiles"; tiles: readonly Tile[] }
  | { kind: "share-bars"; bars: readonly ShareBar[] }
  | { kind: "heat-map"; head: readonly Content[]; rows: readonly HeatRow[] }
  | { kind: "transcript"; lines: readonly (TranscriptLine | { kind: "gap"; text: string })[] }
  | Drawing
  | { kind: "container"; style: ContainerStyle; content: Content };

/** A command, after what it does. */
export type SuggestedCommand = [purpose: string, command: string];

/** One line that opens on the page. Markdown has the line alone. */
export type ReportEntry = {
  label: Content;
  title: Content;
  about: Content;
  tags: Content;
  body: Content;
  isOpen?: boolean;
};

/** Markdown has all but `body`. */
export type ListGroup = { title: Content; aside?: Content; items: readonly Content[]; body?: Content };

export type Tile = {
  title: string;
  value: string;
  before?: string;
  details: readonly (string | undefined)[];
  isWorrying?: boolean;
};

/** A whole, cut into its parts. */
export type ShareBar = { title: string; parts: readonly { name: string; size: number; tone: ReportTone }[] };

/** So many that did harm, of so many tried. `isDoubtful` says that none of those tried shows anything. */
export type HeatCell = { harmful: number; of: number; isDoubtful?: boolean; detail?: Content; empty?: string };
export type HeatRow = { name: Content; cells: readonly HeatCell[] };

/** Markdown shows `source` in a fenced block, and leaves out a drawing that has none. */
export type Drawing = { kind: "drawing"; markup: Markup; source?: { language: string; lines: readonly string[] } };

/** How the page arranges blocks: each is a class of its style sheet. */
export type ContainerStyle =
  "rows" | "charts" | "charts beside" | "graphs" | "graphs pair" | "three" | "trap" | "wide" | "box";

export const code = (text: string, maxChars = 200): Inline => ({ kind: "code", text: shorten(text, maxChars) });
export const strong = (text: string): Inline => ({ kind: "strong", text });
export const small = (...content: Content[]): Inline => ({ kind: "small", content });
export const badge = (text: string, tone: ReportTone = "plain"): Inline => ({ kind: "badge", text, tone });
export const link = (section: string, text: string): Inline => ({ kind: "link", section, text });
export const LINE_BREAK: Inline = { kind: "line-break" };

export const paragraph = (...content: Content[]): Block => ({ kind: "paragraph", content });
export const note = (...content: Content[]): Block => ({ kind: "note", content });
export const heading = (...content: Content[]): Block => ({ kind: "heading", content });
/** Detail that a pull request has no room for. */
export const pageOnly = (...content: Content[]): Block => ({ kind: "page-only", content });
export const container = (style: ContainerStyle, ...content: Content[]): Block => ({
  kind: "container",
  style,
  content,
});
export const commands = (commands: readonly SuggestedCommand[]): Block => ({ kind: "commands", commands });
export const tiles = (tiles: readonly Tile[]): Block => ({ kind: "tiles", tiles });
export const shareBars = (...bars: ShareBar[]): Block => ({ kind: "share-bars", bars });
export const list = (items: readonly Content[]): Content => items.length > 0 && { kind: "list", items };
export const entries = (entries: readonly ReportEntry[]): Content => entries.length > 0 && { kind: "entries", entries };
export const groupedList = (groups: readonly ListGroup[]): Block => ({ kind: "grouped-list", groups });
export const definitions = (rows: readonly (readonly [Content, Content])[]): Block => ({ kind: "definitions", rows });
/** Someone else's words, with their line breaks. */
export const quote = (text: string, maxChars = 2000): Block => ({
  kind: "quote",
  text: shorten(text.trim(), maxChars),
});

export function table(head: readonly Content[], rows: readonly (readonly Content[])[]): Block {
  return { kind: "table", head, rows };
}

export function heatMap(head: readonly Content[], rows: readonly HeatRow[]): Block {
  return { kind: "heat-map", head, rows };
}

export function callout(title: string, content: Content, tone: ReportTone): Block {
  return { kind: "callout", title, content, tone };
}

export function details(summary: string, content: Content, { isOpen = false } = {}): Block {
  return { kind: "details", summary, content, isOpen };
}

export function drawing(markup: Markup, source?: Drawing["source"]): Drawing {
  return { kind: "drawing", markup, source };
}

export const WARNINGS_TITLE = "Read this before trusting the figures";

/** The parts in order, without those that are left out. */
export function partsOf(content: Content): (Inline | Block | string)[] {
  if (Array.isArray(content)) return content.flatMap(partsOf);
  if (content === false || content === undefined) return [];
  return [typeof content === "number" ? String(content) : (content as Inline | Block | string)];
}
