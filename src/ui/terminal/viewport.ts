import { perObject } from "../../support/collections.js";
import { clamp, clip, dim, type Line, paragraph, type Size, textOf } from "./kit/line.js";
import { tableOf } from "./kit/table.js";
import type { ListPage, ListRow, Page, Route, TextPage } from "./page.js";

/** A page, and where the user is in it. Going back returns to it as it was. */
export type PageState = {
  route: Route;
  filter: string;
  /** In a list, the selected row's key. */
  selected?: string;
  /** In a list, the selection's row on the screen, which new rows leave alone. In a text, the first line shown. */
  offset: number;
};

export function initialPageState(route: Route): PageState {
  return { route, filter: "", offset: 0 };
}

/** The part of a page that is visible. */
export type Viewport = {
  lines: Line[];
  /** The row that Enter opens. */
  row?: ListRow;
  /** Such as "3/40". */
  position: string;
  pageRows: number;
  moved(by: number): PageState;
};

export function viewportOf(page: Page, pageState: PageState, size: Size): Viewport {
  return page.kind === "list" ? listViewport(page, pageState, size) : textViewport(page, pageState, size);
}

function matching<T>(items: T[], filter: string, wordsOf: (item: T) => string): T[] {
  const words = filter.toLowerCase().split(" ").filter(Boolean);
  if (words.length === 0) return items;
  return items.filter((item) => {
    const text = wordsOf(item).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

const NO_MATCH = "Nothing matches the filter.";

function textViewport(page: TextPage, pageState: PageState, { rows }: Size): Viewport {
  const lines = matching(page.lines, pageState.filter, textOf);
  const within = (top: number) => clamp(top, 0, lines.length - rows);
  const top = within(pageState.offset);
  return {
    lines: lines.length > 0 ? lines.slice(top, top + rows) : [[dim(NO_MATCH)]],
    position: lines.length > rows ? `${top + 1}-${top + rows}/${lines.length}` : "",
    pageRows: Math.max(1, rows - 1),
    moved: (by) => ({ ...pageState, offset: within(top + by) }),
  };
}

const wordsIn = perObject(({ cells }: ListRow) => cells.map(textOf).join(" "));

const MIN_ROWS_FOR_PREVIEW = 16;

function listViewport(page: ListPage, pageState: PageState, { columns, rows }: Size): Viewport {
  const all = matching(page.rows, pageState.filter, wordsIn);
  const table = tableOf(page.table, columns);
  const isOverview = pageState.route.kind === "overview";
  const above = [...(page.intro ?? []), ...(rows > 4 ? [table.head] : [])].slice(0, Math.max(0, rows - 1));
  const previewRows = rows >= MIN_ROWS_FOR_PREVIEW && !isOverview ? Math.floor(rows * 0.35) : 0;
  const height = Math.max(1, Math.min(all.length, rows - above.length - previewRows));

  const found = all.findIndex(({ key }) => key === pageState.selected);
  const hasCursor = found >= 0 || !page.isFeed;
  const index = Math.max(0, found);
  const top = clamp(index - Math.min(pageState.offset, height - 1), 0, all.length - height);
  const row = all[index];
  const shown = all.slice(top, top + height).map((one) => table.row(one.cells, hasCursor && one === row));
  const preview = previewRows > 0 ? (row?.preview?.(columns) ?? []) : [];
  const below = preview.length > 0 ? [[dim("─".repeat(columns))], ...preview] : [];
  const empty = paragraph(page.rows.length > 0 ? NO_MATCH : page.empty, columns, "dim");
  return {
    lines: row ? [...above, ...shown, ...clip(below, rows - above.length - height)] : [...(page.intro ?? []), ...empty],
    row,
    position: row ? `${hasCursor ? `${index + 1}/` : ""}${all.length}` : "",
    pageRows: height,
    moved(by) {
      if (by === -Infinity) return { ...pageState, selected: undefined, offset: 0 };
      const next = clamp(hasCursor ? index + by : by - 1, 0, all.length - 1);
      return { ...pageState, selected: all[next]?.key, offset: clamp(next - top, 0, height - 1) };
    },
  };
}
