import type { Board } from "../board.js";
import { DESIGN_ACTIONS, KEYS } from "../keys.js";
import { block, heading, pad, paragraph, span } from "../kit/line.js";
import type { Context, TextPage } from "../page.js";

const KEY_COLUMNS = 12;

export function helpPage({ marks, terms, saveDesign }: Board, { columns }: Context): TextPage {
  const keys = KEYS.filter(({ action }) => saveDesign || !DESIGN_ACTIONS.includes(action)).flatMap(({ keys, help }) =>
    paragraph(help, columns, "plain", pad([span(keys.join(" "), "accent")], KEY_COLUMNS)),
  );
  const glyphs = marks.flatMap(({ glyph, tone, meaning }) =>
    paragraph(meaning, columns, "plain", [span(`${glyph}  `, tone)]),
  );
  const explained = terms.paragraphs.flatMap((text) => paragraph(text, columns));
  const lines = [
    heading("Keys", columns),
    ...keys,
    ...block("Marks", glyphs, columns),
    ...block(terms.title, explained, columns),
  ];
  return { kind: "text", title: "Help", lines };
}
