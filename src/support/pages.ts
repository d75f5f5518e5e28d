const MAX_PAGES = 1000;

/** The pages of an MCP server's list. Throws if they do not end. */
export async function* pagesOf<Page extends { nextCursor?: string }>(
  pageAt: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<Page> {
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await pageAt(cursor);
    yield page;
    cursor = page.nextCursor;
    if (!cursor) return;
  }
  throw new Error("the list does not end");
}
