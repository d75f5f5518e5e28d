import type { Draw, LimitUsage } from "../policy/kinds/limit.js";
import { totalOf } from "../schema/matcher.js";
import { memoize } from "../support/collections.js";
import { digest } from "../support/seeds.js";
import { unavailable } from "./journal.js";
import type { Store, StoreLog } from "./state/store.js";

/**
 * What calls have used of the limits that span episodes. A count has one list for each period as long as its duration,
 * so a window lies in two lists, and older ones expire. Whoever moves on to a later list seals the earlier ones first.
 * So two processes that both go for the last of a limit always meet in one list, where only one can append.
 */
type Line =
  { type: "drawn"; id: string; at: number; total: number } | { type: "returned"; id: string } | { type: "sealed" };

type Page = {
  name: string;
  log: StoreLog<Line>;
  drawn: Map<string, { at: number; total: number }>;
  sum: LimitUsage;
  first: number;
  last: number;
  isSealed: boolean;
};

/** Says where a call's draw is written, so that it can be taken back. */
export type Receipt = { key: string; page: string; id: string };

/** What the counts stand at, and the way to draw on them, which fails if another process has done so meanwhile. */
export type Balance = {
  used: Map<string, LimitUsage>;
  draw(): Promise<Receipt[] | undefined>;
  giveBack(receipts: Receipt[]): Promise<void>;
};

export type Ledger = ReturnType<typeof createLedger>;

const MOST_CACHED_PAGES = 20_000;
const GRACE_MS = 3_600_000;

export function createLedger(store: Store, system: string) {
  const cached = new Map<string, Page>();
  const nameOf = memoize((key: string) => digest([system, key]), MOST_CACHED_PAGES);
  const locks = new Map<string, Promise<unknown>>();

  /** Callers in this process take turns at a count, so that only other processes can be quicker. */
  async function holding<T>(keys: string[], job: () => Promise<T>): Promise<T> {
    const earlier = keys.flatMap((key) => locks.get(key) ?? []);
    const done = earlier.length === 0 ? job() : Promise.allSettled(earlier).then(job);
    for (const key of keys) locks.set(key, done);
    try {
      return await done;
    } finally {
      for (const key of keys) if (locks.get(key) === done) locks.delete(key);
    }
  }

  async function pageNamed(name: string): Promise<Page> {
    const page = cached.get(name) ?? emptyPage(name, store.log("limits", name));
    const lines = await page.log.read().catch(unavailable);
    if (lines === "gone") {
      cached.delete(name);
      return pageNamed(name);
    }
    for (const line of lines) enter(page, line);
    cached.set(name, page);
    if (cached.size > MOST_CACHED_PAGES) cached.delete(cached.keys().next().value ?? "");
    return page;
  }

  /** From the period before `now` to the first that still takes lines. */
  async function pagesOf({ key, ms }: Draw, now: number): Promise<Page[]> {
    const pages: Page[] = [];
    for (let period = Math.floor(now / ms) - 1; pages.length < 2 || pages.at(-1)?.isSealed; period++)
      pages.push(await pageNamed(`${nameOf(key)}:${period}`));
    return pages;
  }

  async function write(page: Page, line: Line, ms = 0): Promise<boolean> {
    const isWritten = await page.log.append(line, Date.now() + 2 * ms + GRACE_MS).catch(unavailable);
    if (isWritten) enter(page, line);
    return isWritten;
  }

  async function giveBack(receipts: Receipt[]): Promise<void> {
    for (const { page: name, id } of receipts)
      for (let page = await pageNamed(name); page.drawn.has(id); page = await pageNamed(name))
        if (await write(page, { type: "returned", id })) break;
  }

  async function balanceOf(draws: Draw[], now: number): Promise<Balance> {
    const counts: { key: string; ms: number; total: number; pages: Page[] }[] = [];
    for (const one of draws)
      counts.push({ key: one.key, ms: one.ms, total: one.total, pages: await pagesOf(one, now) });
    async function draw(): Promise<Receipt[] | undefined> {
      const receipts: Receipt[] = [];
      const id = crypto.randomUUID();
      for (const { key, ms, total, pages } of counts) {
        for (const page of pages.filter(({ isSealed }) => !isSealed)) {
          // JSON has no Infinity.
          const line: Line =
            page === pages.at(-1) ? { type: "drawn", id, at: now, total: Math.min(total, 1e300) } : { type: "sealed" };
          if (!(await write(page, line, ms))) return void (await giveBack(receipts));
          if (line.type === "drawn") receipts.push({ key, page: page.name, id });
        }
      }
      return receipts;
    }
    return {
      used: new Map(counts.map(({ key, ms, pages }) => [key, usedIn(pages, now - ms, now + ms)])),
      draw,
      giveBack,
    };
  }

  return {
    withBalance: <T>(draws: Draw[], now: number, job: (balance: Balance) => Promise<T>): Promise<T> =>
      holding(
        draws.map(({ key }) => key),
        async () => job(await balanceOf(draws, now)),
      ),
    giveBack: (receipts: Receipt[]) =>
      holding(
        receipts.map(({ key }) => key),
        () => giveBack(receipts),
      ),
  };
}

function emptyPage(name: string, log: StoreLog<Line>): Page {
  return {
    name,
    log,
    drawn: new Map(),
    sum: { calls: 0, total: 0 },
    first: Infinity,
    last: -Infinity,
    isSealed: false,
  };
}

function enter(page: Page, line: Line): void {
  if (line.type === "sealed") page.isSealed = true;
  else if (line.type === "drawn") {
    page.drawn.set(line.id, line);
    page.sum = { calls: page.drawn.size, total: totalOf([page.sum.total, line.total]) };
    [page.first, page.last] = [Math.min(page.first, line.at), Math.max(page.last, line.at)];
  } else if (page.drawn.delete(line.id)) page.sum = sumOf([...page.drawn.values()]);
}

/** Later calls count too, since another process's clock may be ahead. */
function usedIn(pages: Page[], after: number, before: number): LimitUsage {
  const parts = pages.map(({ first, last, sum, drawn }) =>
    first > after && last < before ? sum : sumOf([...drawn.values()].filter(({ at }) => at > after && at < before)),
  );
  return { calls: totalOf(parts.map(({ calls }) => calls)), total: totalOf(parts.map(({ total }) => total)) };
}

function sumOf(drawn: { total: number }[]): LimitUsage {
  return { calls: drawn.length, total: totalOf(drawn.map(({ total }) => total)) };
}
