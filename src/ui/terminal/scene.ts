import type { Band } from "./bands.js";
import type { Board } from "./board.js";
import { heading, type Size } from "./kit/line.js";
import type { Context, Page } from "./page.js";
import { pageAt } from "./pages/page-at.js";
import { type Place, placeAt, type Window, windowOn } from "./place.js";
import { type Reading, type Source, statusOf } from "./source.js";

/** Everything that the user has done to the UI. The run itself is in the reading. */
export type State = {
  place: Place;
  /** The places that Esc goes back through, the oldest first. */
  trail: { place: Place; title: string }[];
  isTyping: boolean;
  isExpanded: boolean;
  isPaused: boolean;
  isAskingToStop: boolean;
  /** Stands in the footer until the next key. */
  message?: { text: string; tone: "good" | "warn" | "bad" };
};

export function firstState(): State {
  const place = placeAt({ kind: "overview" });
  return { place, trail: [], isTyping: false, isExpanded: false, isPaused: false, isAskingToStop: false };
}

/** What is on the screen. Drawing and keys both work from it, so a key acts on what the user sees. */
export type Scene = {
  board: Board;
  state: State;
  context: Context;
  isOwn: boolean;
  now: number;
  page: Page;
  window: Window;
  bands: Band[];
  /** What the keys for a design act on. */
  design?: string;
};

/** The title, the tabs and the footer; and a rule below the tabs where there is room. */
export function chromeRows(rows: number): number {
  return rows >= 24 ? 4 : 3;
}

export function sceneOf(board: Board, source: Source, reading: Reading, state: State, size: Size, now: number): Scene {
  const { place, isExpanded } = state;
  const { columns } = size;
  const context = { view: reading.view, status: statusOf(reading), folder: source.folder, columns, isExpanded };
  const page = pageAt(board, place.route, context);
  const isOverview = place.route.kind === "overview";
  const body = Math.max(1, size.rows - chromeRows(size.rows));
  const bands = isOverview ? board.overview(context, body, now) : [];
  let rows = bands.reduce((left, band) => left - band.rows, body);
  if (isOverview && rows > 1) {
    bands.push({ name: "feed", rows: 1, panes: [[heading(board.feedTitle, columns)]] });
    rows--;
  }
  const window = windowOn(page, place, { columns, rows });
  if (rows > 0) bands.push({ name: "page", rows, panes: [window.lines] });
  const design = board.saveDesign && (isOverview ? page.design : (window.row?.design ?? page.design));
  return { board, state, context, isOwn: source.isOwn, now, page, window, bands, design };
}

export function tabOf({ board, state: { trail, place } }: Scene): number {
  const { kind } = (trail[0]?.place ?? place).route;
  return (board.tabs as readonly string[]).indexOf(kind);
}
