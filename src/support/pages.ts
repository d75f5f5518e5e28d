const MAX_PAGES = 1000;

/** The pages of an MCP server's list. Throws if they do not end. */
export async function* pagesOf<Page extends { nextCursor?: string | null }>(
  pageAt: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<Page> {
  let page = await pageAt(undefined);
  const seen = new Set<string>();
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    yield page;
    seen.add(JSON.stringify(page));
    const cursor = page.nextCursor;
    if (cursor === undefined || cursor === null) return;
    // An empty cursor is a cursor. A server that means "no more" by it rejects it, or gives a page again.
    const next = await (cursor === "" ? pageAt(cursor).catch(unlessRejected) : pageAt(cursor));
    if (!next || (cursor === "" && seen.has(JSON.stringify(next)))) return;
    page = next;
  }
  throw new Error("the list does not end");
}

function unlessRejected(error: { code?: unknown }): undefined {
  if (error.code !== INVALID_PARAMS) throw error;
}

const INVALID_PARAMS = -32602;
