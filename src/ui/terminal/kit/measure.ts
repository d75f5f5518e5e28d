import stringWidth from "string-width";

/** ASCII, box drawing, blocks and the UI's usual icons. Measuring by graphemes would be most of a frame's cost. */
const ONE_COLUMN_EACH = /^[ -~\u2500-\u259f·…›→⇒×−★✓✗◆▲❯]*$/;

export function columnsOf(text: string): number {
  return ONE_COLUMN_EACH.test(text) ? text.length : stringWidth(text);
}

const GRAPHEMES = new Intl.Segmenter();

/** cli-truncate gives a column too many where the cut falls inside a wide character. */
export function startOf(text: string, columns: number): string {
  if (ONE_COLUMN_EACH.test(text)) return text.slice(0, columns);
  let used = 0;
  for (const { segment, index } of GRAPHEMES.segment(text)) {
    used += stringWidth(segment);
    if (used > columns) return text.slice(0, index);
  }
  return text;
}
