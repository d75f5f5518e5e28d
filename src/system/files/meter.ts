import { type Counted, LIMITS, TOO_DEEP, TOO_LONG, tooMany } from "./limits.js";
import type { Fail } from "./mistakes.js";

/** Which limit holds for the list at a path of keys, in which `*` is an item of a list. */
export type ListLimit = (path: readonly string[]) => Counted | undefined;

type Size = { values: number; characters: number; nesting: number };
type Open = { key: string; offset: number; before: Size; anchor?: string; counted?: Counted; items: number };

/**
 * Measures a document from its parts as a scanner meets them, and fails as soon as it is over a limit. It builds
 * nothing, where a parser takes ten seconds and 500 MB for a million values. It may count too little, never too much.
 */
export class Meter {
  private readonly open: Open[] = [];
  private readonly anchors = new Map<string, Size>();
  /** `nesting` is the deepest level reached in the innermost open collection. */
  private readonly total: Size = { values: 0, characters: 0, nesting: 0 };
  private rows = 0;

  constructor(
    private readonly fail: Fail,
    private readonly listLimit?: ListLimit,
  ) {}

  enter(kind: "list" | "mapping", offset: number, anchor?: string): void {
    const counted =
      kind === "list" && this.open.length < 4 ? this.listLimit?.(this.open.map(({ key }) => key)) : undefined;
    // An error about a list belongs on the line of its key.
    const at = this.open.at(-1)?.offset ?? offset;
    this.open.push({ key: "*", offset: at, before: { ...this.total }, anchor, counted, items: 0 });
    this.total.nesting = 0;
    this.add(offset, 1, 0, 0);
  }

  leave(): void {
    const { anchor, before } = this.open.pop() ?? {};
    if (!before) return;
    const { values, characters, nesting } = this.total;
    if (anchor !== undefined && !this.anchors.has(anchor)) {
      this.anchors.set(anchor, {
        values: values - before.values,
        characters: characters - before.characters,
        nesting: nesting - this.open.length,
      });
    }
    this.total.nesting = Math.max(nesting, before.nesting);
  }

  /** Says under which key of the open mapping the next value stands. */
  key(key: string, offset: number): void {
    const mapping = this.open.at(-1);
    if (mapping) [mapping.key, mapping.offset] = [key, offset];
  }

  /** Comes before each item of the open list. */
  item(): void {
    const list = this.open.at(-1);
    if (!list?.counted) return;
    // The limit of rows is over all tables.
    const items = list.counted === "rows" ? ++this.rows : ++list.items;
    if (items > LIMITS[list.counted]) this.fail(list.offset, tooMany(list.counted));
  }

  scalar(offset: number, characters: number, anchor?: string): void {
    if (anchor !== undefined) this.anchors.set(anchor, { values: 1, characters, nesting: 0 });
    this.add(offset, 1, characters, 0);
  }

  /** An anchor's name may be used again, for a node whose size is not known yet. */
  forget(anchor: string): void {
    this.anchors.delete(anchor);
  }

  alias(offset: number, anchor: string): void {
    const { values = 1, characters = 0, nesting = 0 } = this.anchors.get(anchor) ?? {};
    this.add(offset, values, characters, nesting);
  }

  private add(offset: number, values: number, characters: number, nesting: number): void {
    const { total } = this;
    total.values += values;
    total.characters += characters;
    total.nesting = Math.max(total.nesting, this.open.length + nesting);
    // The document itself is no value in it.
    if (total.values > LIMITS.values + 1) this.fail(offset, tooMany("values"));
    if (total.characters > LIMITS.fileBytes) this.fail(offset, TOO_LONG);
    if (total.nesting > LIMITS.nesting) this.fail(offset, TOO_DEEP);
  }
}
