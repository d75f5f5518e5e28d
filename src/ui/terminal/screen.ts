import type { JobUi } from "./job-ui.js";
import { heading, type Size } from "./kit/line.js";
import type { Page, PageContext } from "./page.js";
import { pageAt } from "./pages/page-at.js";
import type { PaneRow } from "./panes.js";
import { type RunSnapshot, type RunSource, statusOf } from "./run-source.js";
import { initialPageState, type PageState, type Viewport, viewportOf } from "./viewport.js";

/** Everything that the user has done to the UI. The run itself is in the snapshot. */
export type ViewState = {
  pageState: PageState;
  /** The pages that Esc goes back through, the oldest first. */
  history: { pageState: PageState; title: string }[];
  isTyping: boolean;
  isExpanded: boolean;
  isPaused: boolean;
  isAskingToStop: boolean;
  /** Stands in the status bar until the next key. */
  message?: { text: string; tone: "good" | "warn" | "bad" };
};

export function initialState(): ViewState {
  const pageState = initialPageState({ kind: "overview" });
  return { pageState, history: [], isTyping: false, isExpanded: false, isPaused: false, isAskingToStop: false };
}

/** What is on the screen. Drawing and keys both work from it, so a key acts on what the user sees. */
export type Screen = {
  jobUi: JobUi;
  state: ViewState;
  context: PageContext;
  isOwn: boolean;
  now: number;
  page: Page;
  viewport: Viewport;
  paneRows: PaneRow[];
  /** What the keys for a design act on. */
  design?: string;
};

/** The title, the tabs and the status bar; and a rule below the tabs where there is room. */
export function headerAndStatusBarRows(rows: number): number {
  return rows >= 24 ? 4 : 3;
}

export function screenOf(
  jobUi: JobUi,
  source: RunSource,
  snapshot: RunSnapshot,
  state: ViewState,
  size: Size,
  now: number,
): Screen {
  const { pageState, isExpanded } = state;
  const { columns } = size;
  const context = { view: snapshot.view, status: statusOf(snapshot), folder: source.folder, columns, isExpanded };
  const page = pageAt(jobUi, pageState.route, context);
  const isOverview = pageState.route.kind === "overview";
  const body = Math.max(1, size.rows - headerAndStatusBarRows(size.rows));
  const paneRows = isOverview ? jobUi.overview(context, body, now) : [];
  let rows = paneRows.reduce((left, paneRow) => left - paneRow.rows, body);
  if (isOverview && rows > 1) {
    paneRows.push({ name: "feed", rows: 1, panes: [[heading(jobUi.feedTitle, columns)]] });
    rows--;
  }
  const viewport = viewportOf(page, pageState, { columns, rows });
  if (rows > 0) paneRows.push({ name: "page", rows, panes: [viewport.lines] });
  const design = jobUi.saveDesign && (isOverview ? page.design : (viewport.row?.design ?? page.design));
  return { jobUi, state, context, isOwn: source.isOwn, now, page, viewport, paneRows, design };
}

export function tabOf({ jobUi, state: { history, pageState } }: Screen): number {
  const { kind } = (history[0]?.pageState ?? pageState).route;
  return (jobUi.tabs as readonly string[]).indexOf(kind);
}
